"""Distils the teacher into the encoder's identity network, on generated faces and blends of them."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.crops import (
    ARCFACE_SIDE,
    arcface_squares,
    crop,
    into_squares,
    pixel_centres,
    sample,
)
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.identity_network import IdentityNetwork
from afs_models.packs.pack import Pack
from afs_models.training.alterations import rephotographed
from afs_models.training.alterations.scene import Scene
from afs_models.training.data.generated import yaw
from afs_models.training.data.samples import Samples
from afs_models.training.export import export_with
from afs_models.training.losses import JITTER, Recognisers
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision

SURROUND, SURROUND_SIDE = 1.2, 144  # a crop that holds both recognisers' own, and its side in pixels


class IdentityObjective(Objective):
    def __init__(self, pack: Pack, recognisers: Recognisers, samples: Samples) -> None:
        super().__init__()
        self.pack, self.recognisers, self.samples = pack, recognisers, samples
        self.network = IdentityNetwork().to(pack.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _people(self, batch: int) -> tuple[Tensor, Tensor]:
        """Pictures and meshes of people whom the generator never drew, since real ones vary more.

        Each face is reshaped a little, and some take parts of another that is turned the same way.
        """
        rows = self.samples.draw("anyone", batch)
        rows = rows[yaw(self.samples.meshes[rows]).argsort()]
        frames, meshes = self.samples.frames(rows), self.samples.meshes[rows]
        squares = arcface_squares(meshes)
        squares[:, 1] *= SURROUND
        dice = Scene(frames.new_empty(1, batch, 1, SURROUND_SIDE, SURROUND_SIDE), meshes)

        centres, axes = squares[:, None, None].unbind(3)
        places = centres + axes * (pixel_centres(SURROUND_SIDE, frames.device) / SURROUND_SIDE - (0.5 + 0.5j))
        reshaping = dice.field(4, 2) * dice.uniform(0, 3) + dice.field(10, 2) * dice.uniform(0, 1.6)
        pictures = sample(frames, places + torch.complex(*reshaping.unbind(1)))
        share = dice.chance(0.4) * (3 * dice.field(4)).sigmoid()
        pictures = pictures.lerp(pictures.roll(1, 0), share)
        meshes = into_squares(meshes, squares) * SURROUND_SIDE
        return rephotographed(pictures, meshes), meshes

    def forward(self, batch: int) -> Losses:
        with torch.no_grad():
            pictures, meshes = self._people(batch)
            meshes = meshes + JITTER / 2 * torch.randn_like(meshes)
            embeddings = self.recognisers.by_dlib(pictures, meshes)
            chips = crop(pictures, arcface_squares(meshes), ARCFACE_SIDE)
            with mixed_precision(chips.device):
                wanted = self.recognisers.teacher(chips)
        with mixed_precision(chips.device):
            answers = {"embedding": self.network(chips, embeddings), "guess": self.network.guess(embeddings)}
        return {name: 1 - F.cosine_similarity(answer, wanted).mean() for name, answer in answers.items()}

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        return [to_pixels(self._people(8)[0])]

    def export(self, folder: Path) -> None:
        export_with(self.pack, folder, identity=self.network)
