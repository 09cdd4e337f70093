"""The narrow HiRes: its landmark encoder and feature blender learn on a frozen compact pack."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn

from afs_models.compositing.region import SMALL_FRAME_SIDE, depth_inside, smoothstep
from afs_models.geometry.crops import mesh_squares
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.methods import Guide
from afs_models.networks.compact_encoder import CompactEncoder
from afs_models.networks.hires import STRUCTURE, NarrowHiRes
from afs_models.networks.identity_projection import BANDS
from afs_models.networks.lighting import levels, pictures_of, relit
from afs_models.networks.preview import BLOCKS_RUN
from afs_models.packs.pack import Pack
from afs_models.training.alterations import rephotographed
from afs_models.training.data.generated import GeneratedFaces
from afs_models.training.data.observed import features_of, people_of
from afs_models.training.data.samples import Samples
from afs_models.training.export import export_with
from afs_models.training.losses import IdentityLoss, Recognisers, geometry_losses
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision, picture_error

PAIRS_PER_PICTURE = 12  # for the loss that needs no picture
SURROUND, FEATHER = 6.0, 10.0  # pixels of the mask that it blends under, as `head_mask` has them


class HiResObjective(Objective):
    def __init__(
        self,
        pack: Pack,
        faces: GeneratedFaces,
        recognisers: Recognisers,
        encoder: CompactEncoder,
        samples: Samples,
        guide: Guide,
        fine_tune: bool,
    ) -> None:
        super().__init__()
        self.pack, self.faces, self.samples, self.guide = pack, faces, samples, guide
        self.people = people_of(samples, recognisers)
        self.identity_loss = IdentityLoss(recognisers, self.people)
        features = features_of(samples, rephotographed, faces, recognisers, encoder.identity)
        self.codes = encoder.heads(features)
        self.poses = encoder.heads.style(encoder.heads.whitened(features))[:, BANDS[:STRUCTURE]]

        self.hires = NarrowHiRes(pictures=guide == "pictures").to(pack.device)
        self.hires.axes = encoder.heads.axes
        for name, parameter in self.hires.named_parameters():
            if ".linear." in name or ".colour." in name:  # the last layers: at first it changes nothing
                nn.init.zeros_(parameter)
        if fine_tune:
            self.hires.load_state_dict(pack.hires().state_dict())

    def _deviations(self, sources: Tensor, targets: Tensor) -> Tensor:
        guides = (
            self.hires.guide(self.samples.frames(rows), self.samples.meshes[rows] / SMALL_FRAME_SIDE)
            for rows in (sources, targets)
        )
        with mixed_precision(sources.device):
            return self.hires.deviations(*guides).float()

    def _pairs(self, count: int) -> tuple[Tensor, Tensor]:
        return self.samples.draw("anyone", count), self.samples.draw("bare", count)

    def _direction_error(self, count: int) -> Tensor:
        """Against the difference of the two styles, as far as the guides can tell it."""
        sources, targets = self._pairs(count)
        error = self._deviations(sources, targets) - (self.poses[targets] - self.poses[sources])
        spread = self.hires.axes.norm(dim=1)
        return (error.square() * spread / spread.mean()).mean()

    def _swap(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The swapped frames, and the same renders in the targets' light, which guide the decoder."""
        frames, generator = self.samples.frames(targets), self.faces.generator
        mask = smoothstep((depth_inside(self.samples.meshes[targets], SMALL_FRAME_SIDE) + SURROUND) / FEATHER)
        direction = self._deviations(sources, targets) @ self.hires.axes
        w = self.hires.code(self.codes[sources], direction, self.codes[targets])
        with mixed_precision(w.device):
            later = generator.layers(w)
            layers = list(islice(later, 2 * BLOCKS_RUN[SMALL_FRAME_SIDE]))
            render = self.faces.preview.picture(generator, layers[-1], w, SMALL_FRAME_SIDE).float()
            with torch.no_grad():  # the blender reads one block more; the gradient goes through the preview
                layers += islice(later, 2)
            swaps = self.hires.blend([*(x.detach() for x in layers), render], frames, mask)
        return swaps, frames.lerp(pictures_of(relit(levels(render.detach()), levels(frames), mask)), mask)

    def forward(self, batch: int) -> Losses:
        sources, targets = self._pairs(batch)
        (swaps, lit), meshes = self._swap(sources, targets), self.samples.meshes[targets]
        return {
            "direction": self._direction_error(PAIRS_PER_PICTURE * batch),
            "lighting": picture_error(swaps, lit),
            **geometry_losses(self.faces.mesh_in(swaps, mesh_squares(meshes)), meshes),
            **self.identity_loss(swaps, meshes, self.people.at(sources), self.people.at(targets)),
        }

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        pairs = self._pairs(6)
        return [to_pixels(row) for row in (*map(self.samples.frames, pairs), self._swap(*pairs)[0])]

    def export(self, folder: Path) -> None:
        export_with(self.pack, folder, hires=self.hires)
        replace(self.pack.manifest, hires=self.guide).write(folder)
