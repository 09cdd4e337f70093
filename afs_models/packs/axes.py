"""Computes a pack's mean codes and edit directions (Figures 11 and 12) from a set of latents."""

from pathlib import Path

import torch
from torch import Tensor, nn

from afs_models.arithmetic import PARTS
from afs_models.errors import InvalidInputError
from afs_models.packs.state import save_state

COMPONENTS = 16
MOST_LATENTS = 4096
RANKED_ROWS = 16  # the compact generator draws from no others, so their spread would not show


@torch.no_grad()
def write_axes(folder: Path, h: nn.Module, latents: Tensor) -> None:
    if len(latents) < 2:
        raise InvalidInputError("directions need at least two faces")
    latents = latents[:MOST_LATENTS]
    styles, count, state = h(latents), min(COMPONENTS, len(latents) - 1), {}
    for part, codes in zip(PARTS, (latents - styles, styles), strict=True):
        centred = codes - codes.mean(0)
        flat = centred[:, :RANKED_ROWS].flatten(1)
        variances, scores = (x.flip(-1) for x in torch.linalg.eigh(flat @ flat.T))
        components = torch.einsum("nk,nrd->krd", scores[:, :count], centred) / (len(codes) - 1) ** 0.5
        state[f"{part}.mean"] = codes.mean(0)
        state[f"{part}.components"] = components
        state[f"{part}.shares"] = variances[:count] / variances.sum()
    save_state(state, folder / "axes.safetensors")
