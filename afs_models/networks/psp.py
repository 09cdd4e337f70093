"""pSp (Richardson et al., 2021), and e4e (Tov et al., 2021), which is the AFS paper's encoder E."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH
from afs_models.networks.ir_se50 import LEVELS, IrSe50, Levels

LEVEL_OF_ROW = (0,) * 3 + (1,) * 4 + (2,) * 11  # of the pyramid, from a sixteenth of the input's size up


class Head(nn.Module):
    """Halves a map of `size` pixels until one is left."""

    def __init__(self, size: int, width: int, outputs: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(nn.Conv2d(width, width, 3, 2, 1) for _ in range(int(math.log2(size)) - 1))
        self.convs.append(nn.Conv2d(width, width, 2))  # on 2x2 pixels, five of nine taps see padding
        self.linear = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        for conv in self.convs:
            x = F.leaky_relu_(conv(x), 0.01)
        return self.linear(x.flatten(1))


class Pyramid(nn.Module):
    """(B, channels, size, size) -> (B, rows, outputs), with a head for each row on a feature pyramid."""

    def __init__(
        self,
        rows: int = ROWS,
        channels: int = 3,
        size: int = 256,
        levels: Levels = LEVELS,
        outputs: int = WIDTH,
    ) -> None:
        super().__init__()
        width, *finer = (channels for channels, _ in reversed(levels))
        self.backbone = IrSe50(channels, levels)
        self.laterals = nn.ModuleList(nn.Conv2d(n, width, 1) for n in finer[: LEVEL_OF_ROW[rows - 1]])
        self.heads = nn.ModuleList(Head(size // 16 << level, width, outputs) for level in LEVEL_OF_ROW[:rows])

    def forward(self, x: Tensor) -> Tensor:
        coarse, *finer = reversed(self.backbone(x))
        pyramid = [coarse]
        for lateral, x in zip(self.laterals, finer, strict=False):
            above = F.interpolate(pyramid[-1], x.shape[2:], mode="bilinear", align_corners=True)
            pyramid.append(above + lateral(x))
        return torch.stack([head(pyramid[n]) for head, n in zip(self.heads, LEVEL_OF_ROW, strict=False)], 1)


class Psp(Pyramid):
    w_avg: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("w_avg", torch.empty(ROWS, WIDTH))

    def forward(
        self, frames: Tensor, meshes: Tensor | None = None, embeddings: Tensor | None = None
    ) -> Tensor:
        """(B, 3, 256, 256) -> (B, 18, 512). It takes the rest only to be called like our encoder."""
        return self.w_avg + self._offsets(super().forward(frames).float())

    def _offsets(self, rows: Tensor) -> Tensor:
        return rows


class E4e(Psp):
    def _offsets(self, rows: Tensor) -> Tensor:
        """Each later head gives a step from the first one's row."""
        return rows[:, :1] + F.pad(rows[:, 1:], (0, 0, 1, 0))
