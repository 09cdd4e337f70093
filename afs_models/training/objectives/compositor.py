"""Trains the compositor's network: the swap of an altered target should be the altered swap.

The face that is swapped in is simply another generated one of a like pose. So the network depends on no
encoder, and serves every pack and method.
"""

from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.compositing.region import CROP, CROP_CORNER, CROP_SIDE, SMALL_FRAME_SIDE, face_region
from afs_models.compositing.spline import PINNED, origins
from afs_models.geometry.blur import blur
from afs_models.geometry.crops import arcface_squares, into_squares, sample
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.harmoniser import Harmonised, Harmoniser
from afs_models.networks.lighting import levels, pictures_of, relit
from afs_models.packs.pack import Pack
from afs_models.training.alterations import altered
from afs_models.training.alterations.camera import crisper
from afs_models.training.data.attributes import hair_zone, unlike_skin
from afs_models.training.data.observed import people_of
from afs_models.training.data.samples import Samples
from afs_models.training.export import export_with
from afs_models.training.losses import IdentityLoss, People, Recognisers
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision, picture_error

CANDIDATES = 1024  # among which each target's partner is found
EYES_REPLACED = 0.25  # the share of examples, as when anonymising


class Example(NamedTuple):
    face: Tensor  # warped onto the target
    target: Tensor
    meshes: Tensor
    region: Tensor
    wanted: Tensor
    visible: Tensor
    sources: People
    targets: People


def _fine_detail(pictures: Tensor) -> Tensor:
    grey = pictures.mean(1, keepdim=True)
    return (blur((grey - blur(grey, 1.5)).abs(), 6.0) + 0.004).log()


class CompositorObjective(Objective):
    def __init__(self, pack: Pack, recognisers: Recognisers, samples: Samples, fine_tune: bool) -> None:
        super().__init__()
        self.pack, self.samples = pack, samples
        self.people = people_of(samples, recognisers)
        self.identity_loss = IdentityLoss(recognisers, self.people)
        self.poses = into_squares(samples.meshes, arcface_squares(samples.meshes))[:, PINNED].flatten(1)
        self.network = Harmoniser().to(pack.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if fine_tune:
            self.network.load_state_dict(pack.harmoniser().state_dict())

    def _partners(self, rows: Tensor) -> Tensor:
        candidates = self.samples.draw("bare", CANDIDATES)
        distances = torch.cdist(self.poses[rows], self.poses[candidates])
        return candidates[(distances + 1e6 * (rows[:, None] == candidates)).argmin(1)]

    @torch.no_grad()
    def _examples(self, batch: int) -> Example:
        rows = self.samples.draw("bare", batch)
        partners = self._partners(rows)
        target = crisper(self.samples.frames(rows)[(..., *CROP.slices(SMALL_FRAME_SIDE))])
        meshes = self.samples.meshes[rows] - target.new_tensor(CROP_CORNER)
        face = sample(
            self.samples.frames(partners), origins(self.samples.meshes[partners], meshes, CROP_SIDE)
        )
        region = face_region(meshes, torch.rand_like(target[:, :1, :1, :1]) < EYES_REPLACED)

        # Even bare faces have some hair at their rim, which is neither to be lost nor to be pasted in.
        hair = torch.maximum(unlike_skin(target, meshes), unlike_skin(face, meshes))
        hairless = 1 - blur(hair * hair_zone(meshes, CROP_SIDE), 1.5)
        lit = relit(levels(face), levels(target), region * hairless)
        swap = target.lerp(pictures_of(lit), region * hairless).clamp(-1, 1)

        # Half of a photo's crispness is the person's, as above, and half the camera's, which a swap must match.
        (target, swap), covered = altered(list(crisper(torch.stack([target, swap]))), meshes, self.samples)
        uncovered = 1 - (3 * blur(covered, 0.6)).clamp(max=1)  # with a margin, so that thin things stay whole
        wanted, people = target.lerp(swap, uncovered), (self.people.at(partners), self.people.at(rows))
        return Example(face, target, meshes, region, wanted, hairless * uncovered, *people)

    def _composite(self, example: Example) -> Harmonised:
        with mixed_precision(example.face.device):
            result: Harmonised = self.network(example.face, example.target, example.region)
        return result

    def forward(self, batch: int) -> Losses:
        example = self._examples(batch)
        result = self._composite(example)
        made, wanted = result.picture, example.wanted
        hue_error = (made - wanted) - (made - wanted).mean(1, keepdim=True)  # which the eye minds more
        return {
            "pixels": picture_error(made, wanted) + 2 * hue_error.abs().mean(),
            "detail": ((_fine_detail(made) - _fine_detail(wanted)).abs() * example.region).mean(),
            "matte": F.binary_cross_entropy_with_logits(result.visibility, example.visible, example.region),
            # Where it cannot tell light from features, the pixel loss alone would copy a little of both.
            **self.identity_loss(made, example.meshes, example.sources, example.targets),
        }

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        example = self._examples(8)
        result = self._composite(example)
        matte = result.matte.expand(-1, 3, -1, -1) * 2 - 1
        return [
            to_pixels(row) for row in (example.face, example.target, example.wanted, result.picture, matte)
        ]

    def export(self, folder: Path) -> None:
        export_with(self.pack, folder, compositor=self.network)
