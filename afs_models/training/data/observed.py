"""What the encoder and the recognisers make of each sample, worked out once."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import torch
from torch import Tensor

from afs_models.networks.compact_encoder import Features, observe
from afs_models.networks.identity_network import IdentityNetwork
from afs_models.training.data.generated import GeneratedFaces
from afs_models.training.data.samples import Samples, batch_size
from afs_models.training.losses import People, Recognisers

Rows = TypeVar("Rows", People, Features)


def _joined(parts: Iterable[Rows]) -> Rows:
    first, *rest = parts
    return type(first)(*map(torch.cat, zip(first, *rest, strict=True)))


def _batches(samples: Samples, rows: Tensor | None = None) -> Iterable[tuple[Tensor, Tensor]]:
    device = samples.w.device
    rows = torch.arange(len(samples), device=device) if rows is None else rows
    for part in rows.split(batch_size(device)):
        yield samples.frames(part), samples.meshes[part]


@torch.no_grad()
def people_of(samples: Samples, recognisers: Recognisers) -> People:
    return _joined(recognisers(frames, meshes) for frames, meshes in _batches(samples))


@torch.no_grad()
def features_of(
    samples: Samples,
    alter: Callable[[Tensor, Tensor], Tensor],
    faces: GeneratedFaces,
    recognisers: Recognisers,
    identity: IdentityNetwork,
    rows: Tensor | None = None,
) -> Features:
    """Of each sample, or of some `rows`, once altered. The mesh is fitted afresh, with the errors that brings."""

    def features(frames: Tensor) -> Features:
        meshes = faces.fit(frames)
        return observe(identity, frames, meshes, recognisers.by_dlib(frames, meshes))

    return _joined(features(alter(frames, meshes)) for frames, meshes in _batches(samples, rows))
