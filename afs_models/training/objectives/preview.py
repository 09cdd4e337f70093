"""Distils the compact generator's last blocks into the preview's small heads."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.preview import BLOCKS_RUN, Preview
from afs_models.packs.pack import Pack
from afs_models.training.data.generated import mixed_codes
from afs_models.training.export import export_with
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision, picture_error


class PreviewObjective(Objective):
    def __init__(self, pack: Pack, generator: MobileStyleGan) -> None:
        super().__init__()
        self.pack, self.generator, self.preview = pack, generator, Preview().to(pack.device)

    def _pairs(self, batch: int) -> dict[int, tuple[Tensor, Tensor]]:
        """For each side, the head's pictures and the generator's."""
        w = mixed_codes(self.generator, batch)
        with mixed_precision(w.device):
            *layers, picture = self.generator.layers(w)
            made = {
                side: self.preview.picture(self.generator, layers[2 * blocks - 1], w, side)
                for side, blocks in BLOCKS_RUN.items()
            }
        wanted = picture.float().clamp(-1, 1)
        return {side: (x.float(), F.adaptive_avg_pool2d(wanted, side)) for side, x in made.items()}

    def forward(self, batch: int) -> Losses:
        return {"pixels": torch.stack([picture_error(*pair) for pair in self._pairs(batch).values()]).mean()}

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        return [to_pixels(pictures) for pictures in self._pairs(4)[256]]

    def export(self, folder: Path) -> None:
        export_with(self.pack, folder, preview=self.preview)
