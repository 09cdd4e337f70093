"""The narrow HiRes: its landmark encoder and feature blender learn on a frozen compact pack."""

import copy
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from afs_models.compositing.lighting import match_lighting
from afs_models.compositing.matte import feathered, head_mask
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.compact_encoder import SIZE, CompactEncoder
from afs_models.networks.hires import STRUCTURE, NarrowHiRes
from afs_models.networks.identity_projection import BANDS, identity_code
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.packs.manifest import copy_pack, write_manifest
from afs_models.packs.pack import Pack
from afs_models.packs.state import save_state
from afs_models.training.critic import Critic
from afs_models.training.objective import Objective
from afs_models.training.preview import Preview
from afs_models.training.recipe import Recipe
from afs_models.training.samples import Samples, frames_and_meshes
from afs_models.training.soap import Soap

PAIRS_PER_PICTURE = 12  # for the loss that needs no picture


class HiResObjective(Objective):
    def __init__(
        self,
        recipe: Recipe,
        pack: Pack,
        encoder: CompactEncoder,
        generator: MobileStyleGan,
        preview: Preview,
        critic: Critic,
        samples: Samples,
    ) -> None:
        super().__init__()
        self.recipe, self.pack, self.samples = recipe, pack, samples
        self.generator, self.preview, self.critic = generator, preview, critic
        cues = encoder.whitened(samples)
        styles = encoder.style(cues)
        self.codes = encoder.code(styles) + identity_code(encoder.identity(cues), encoder.directions)
        self.poses = styles[:, BANDS[:STRUCTURE]]

        self.hires = NarrowHiRes(pictures=recipe.guide == "pictures").to(pack.device)
        self.hires.axes = encoder.axes
        for name, parameter in self.hires.named_parameters():
            if ".linear." in name or ".colour." in name:  # the last layers: at first it changes nothing
                nn.init.zeros_(parameter)

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {
                "params": [p for p in self.hires.parameters() if (p.ndim > 1) == matrix],
                "lr": rate,
                "rotate": matrix,
            }
            for matrix in (True, False)
        ]
        return Soap(groups, clip=3)

    def _guide(self, rows: Tensor) -> Tensor:
        return self.hires.guide(*frames_and_meshes(self.samples, rows))

    def _direction_error(self, count: int) -> Tensor:
        """Against the difference of the two styles, as far as the guides can tell it."""
        sources, targets = torch.randint(len(self.codes), (2, count))
        error = self.hires.deviations(self._guide(sources), self._guide(targets))
        error = error - (self.poses[targets] - self.poses[sources])
        spread = self.hires.axes.norm(dim=1)
        return (error.square() * spread / spread.mean()).mean()

    def _swap(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The swapped frames, and the same drawings in the targets' light, which guide the decoder."""
        frames, meshes = frames_and_meshes(self.samples, targets)
        mask = frames.new_tensor(
            np.array([[feathered(head_mask(m, SIZE), SIZE)] for m in meshes.cpu().numpy()])
        )
        direction = self.hires.direction(self._guide(sources), self._guide(targets))
        w = self.hires.code(self.codes[sources], direction, self.codes[targets])
        drawing = self.generator.layers(w)
        layers = list(islice(drawing, 8))  # up to 64 px, where the preview takes the gradient's way over
        picture = self.preview.render(self.generator, w, layers[-1])
        with torch.no_grad():
            layers += islice(drawing, 4)
            lit = frames.lerp(match_lighting(picture, frames, mask, SIZE), mask)
        return self.hires.blend([*(x.detach() for x in layers), picture], frames, mask), lit

    def forward(self, batch: int) -> dict[str, Tensor]:
        sources, targets = self.critic.draw(batch), self.critic.draw(batch)
        swaps, lit = self._swap(sources, targets)
        meshes, people = frames_and_meshes(self.samples, targets)[1], self.samples["embedding"]
        error = swaps - lit
        losses = {
            "direction": self._direction_error(PAIRS_PER_PICTURE * batch),
            "lighting": error.abs().mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean(),
            **self.critic.geometry(swaps, meshes)[1],
            **self.critic.identity(swaps, meshes, people[sources], people[targets]),
        }
        return {name: self.recipe.weights[name] * loss for name, loss in losses.items()}

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        sources, targets = torch.arange(6), torch.arange(6, 12)
        inputs = (list(self.samples["frame"][rows].cpu().numpy()) for rows in (sources, targets))
        return [*inputs, to_pixels(self._swap(sources, targets)[0])]

    def export(self, folder: Path) -> None:
        copy_pack(self.pack.folder, folder)
        save_state(copy.deepcopy(self.hires).half().state_dict(), folder / "hires.safetensors")
        write_manifest(folder, "compact", self.pack.manifest.style, self.recipe.guide)
