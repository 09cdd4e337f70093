"""The compact recipe: the encoder's heads and `h` learn together from swaps of generated faces.

Each swap is composited into its target before the recogniser sees it, as it will be in use.
"""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.compositing.lighting import match_lighting
from afs_models.compositing.matte import openings, skin_matte
from afs_models.compositing.warp import origins
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.latent import ROWS
from afs_models.networks.compact_encoder import SIZE, CompactEncoder
from afs_models.networks.identity_projection import IdentityProjection, identity_code
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.window import Window
from afs_models.packs.axes import write_axes
from afs_models.packs.manifest import write_manifest
from afs_models.packs.state import save_state
from afs_models.training.critic import Critic
from afs_models.training.objective import Objective
from afs_models.training.preview import Preview, features_at_64
from afs_models.training.regression import assign, fit_heads, fit_whitening, ridge
from afs_models.training.samples import Samples, frames_and_meshes, rims
from afs_models.training.soap import Soap

FACE = Window(top=8, left=6, bottom=30, right=26)
INSIDE = (..., *FACE.slices(SIZE))


def _loudness(features: Tensor) -> Tensor:
    """The generator has no demodulation, and its faces break where this leaves its usual range."""
    return torch.linalg.vector_norm(features, dim=1).log()


def _contrast(pictures: Tensor) -> Tensor:
    """The strength of edges in each 16 px cell. Deep wrinkles and heavy brows please a recogniser."""
    grey = (F.avg_pool2d(pictures.mean(1, keepdim=True), 2).clamp(min=-1) + 1.3).log()
    edges = F.pad(grey.diff(dim=2), (0, 0, 0, 1)).square() + F.pad(grey.diff(dim=3), (0, 1)).square()
    return (F.avg_pool2d(edges, 8) + 2e-4).log() / 2


class JointObjective(Objective):
    def __init__(
        self,
        encoder: CompactEncoder,
        generator: MobileStyleGan,
        preview: Preview,
        critic: Critic,
        samples: Samples,
        weights: Mapping[str, float],
    ) -> None:
        super().__init__()
        self.encoder, self.generator, self.preview, self.critic = encoder, generator, preview, critic
        self.samples, self.weights = samples, weights
        for frozen in (encoder.recogniser, encoder.whiten):
            frozen.requires_grad_(False)
        fit_whitening(encoder, samples)
        self.cues = encoder.whitened(samples)

        self.faint = critic.axes[8:].T @ critic.axes[8:]
        directions, self.styles = fit_heads(encoder, samples, critic.whitened(samples["embedding"]))
        self.directions = nn.Parameter(directions)
        ordinary = generator.w_avg.lerp(samples["w"][:96], 0.7)[:, None].expand(-1, ROWS, -1)
        loudness = torch.cat([_loudness(features_at_64(generator, w, FACE)) for w in ordinary.split(4)])
        self.usual = loudness.mean(0), loudness.std(0)

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        style = [*self.encoder.style_hidden.parameters(), *self.encoder.style_out.parameters()]
        groups: list[dict[str, Any]] = [
            {"params": [self.directions], "lr": rate, "rotate": True},
            {"params": list(self.encoder.traits.parameters()), "lr": rate},
            {"params": style, "lr": rate / 4},
        ]
        return Soap(groups, clip=3)

    def _identity(self, cues: Tensor) -> Tensor:
        return torch.einsum("bk,kgd->bgd", self.encoder.identity(cues), self.directions)

    def _sources(self, count: int) -> Tensor:
        """Embeddings of people who were never drawn, since real people vary more than samples."""
        first, second = (self.samples["embedding"][self.critic.draw(count)] for _ in range(2))
        return (
            first + (0.2 + 0.7 * torch.rand_like(first[:, :1])) * (second - self.critic.centre) @ self.faint
        )

    def _swap(self, sources: Tensor, rows: Tensor) -> Tensor:
        """Eq. 8 in deviations. The noise on the cues stands for what photographs add."""
        cues = self.cues[rows]
        style = self.encoder.style(cues + 0.15 * torch.randn_like(cues))
        return style + self._identity(self.encoder.whiten["embedding"](sources))

    def _pasted(self, part: Tensor, frames: Tensor) -> Tensor:
        whole = frames.clone()
        whole[INSIDE] = part
        return whole

    def _composite(self, swapped: Tensor, rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The targets with the swaps bent on and blended in, and how far the drawings were off."""
        frames, points = frames_and_meshes(self.samples, rows)
        meshes = points.cpu().numpy()
        masks = [[draw(mesh * SIZE, (SIZE, SIZE)) for draw in (skin_matte, openings)] for mesh in meshes]
        skin, holes = frames.new_tensor(np.array(masks))[INSIDE].chunk(2, 1)
        target, matte = frames[INSIDE], skin * (1 - holes)
        w = self.encoder.code(swapped)
        features = features_at_64(self.generator, w, FACE)
        face = self.preview.render(self.generator, w, features)
        pasted = self._pasted(match_lighting(face, target, matte, SIZE), frames)

        found, losses = self.critic.geometry(pasted, points)
        strain = ((_loudness(features) - self.usual[0]) / self.usual[1]).abs().sub(0.8).relu()
        places = [
            origins(drawn * SIZE, mesh * SIZE, (SIZE, SIZE))[FACE.slices(SIZE)]
            for drawn, mesh in zip(found, meshes, strict=True)
        ]
        bent = F.grid_sample(pasted, frames.new_tensor(np.array(places)) * 2 / SIZE - 1, align_corners=False)
        blended = self._pasted(target.lerp(bent, matte), frames)
        harsher = (_contrast(blended[INSIDE]) - _contrast(target)).relu()
        return blended, losses | {
            "contrast": harsher.square().mean(),
            "glasses": (rims(blended, points) - rims(frames, points)).square().mean(),
            "strain": (strain * F.avg_pool2d(skin, 4)[:, 0]).square().mean(),
            "pixels": (F.avg_pool2d(bent - target, 4).abs() * F.avg_pool2d(1.3 - skin + 3 * holes, 4)).mean(),
        }

    def _style_error(self) -> Tensor:
        """Keeps the style head near its regression, hair and all. It needs no picture, so the batch is large."""
        rows = self.critic.draw(64)
        style = self.encoder.style(self.cues[rows] + 0.15 * torch.randn_like(self.cues[rows]), dropout=0.2)
        spread = self.encoder.axes.norm(dim=1)
        return ((style - self.styles[rows, None]).square() * spread / spread.mean()).mean()

    def forward(self, batch: int) -> dict[str, Tensor]:
        sources, rows = self._sources(batch), self.critic.draw(batch)
        swapped = self._swap(sources, rows)
        blended, losses = self._composite(swapped, rows)
        meshes = frames_and_meshes(self.samples, rows)[1]
        losses |= self.critic.identity(blended, meshes, sources, self.samples["embedding"][rows])
        off_w = swapped - swapped.mean(1, keepdim=True)  # a code in W has equal rows
        losses |= {
            "style": self._style_error(),
            "prior": swapped.square().mean() + off_w.square().mean(),
        }
        return {name: self.weights[name] * loss for name, loss in losses.items()}

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        sources, rows = torch.arange(6), torch.arange(6, 12)
        swaps, _ = self._composite(self._swap(self.samples["embedding"][sources], rows), rows)
        return [*(list(self.samples["frame"][r].cpu().numpy()) for r in (sources, rows)), to_pixels(swaps)]

    @torch.no_grad()
    def networks(self) -> tuple[CompactEncoder, IdentityProjection]:
        """Both networks, rounded to half precision where that keeps `h` an exact projection.

        `h` reads the identity row with a regression from W, so that it also works on codes that
        the encoder did not make. The encoder writes that row through the regression's inverse.
        """
        encoder, h = copy.deepcopy(self.encoder).half().float(), IdentityProjection().to(self.cues.device)
        reader, _ = ridge(self.samples["w"], encoder.identity(self.cues), 1e-4)
        left, strengths, right = torch.linalg.svd(reader, full_matrices=False)
        reader = left * strengths.clamp(min=0.15) @ right  # so that it has a tame inverse
        writer = torch.linalg.pinv(reader).T.half().float()
        reader = torch.linalg.solve((reader.double() @ writer.double().T), reader.double()).float()
        assign(h.coordinates, reader, -reader @ encoder.w_avg)
        drawn = (self.directions @ encoder.axes).half().float()
        encoder.directions = h.directions = torch.cat([drawn, writer[:, None]], 1)
        return encoder, h

    def export(self, folder: Path) -> None:
        encoder, h = self.networks()
        cues = self.cues[:2000]
        write_axes(
            folder, h, encoder.code(encoder.style(cues)) + identity_code(encoder.identity(cues), h.directions)
        )
        del encoder.recogniser  # it is frozen, and ships in a file of its own
        save_state(encoder.half().state_dict(), folder / "encoder.safetensors")
        save_state(h.state_dict() | {"directions": h.directions.half()}, folder / "style.safetensors")
        write_manifest(folder, "compact", "projection")
