"""e4e (Tov et al., 2021), the paper's encoder E."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH
from afs_models.networks.ir_se50 import IrSe50

LEVEL_OF_ROW = (0,) * 3 + (1,) * 4 + (2,) * 11  # of the pyramid: 16, 32 and 64 px


class Head(nn.Module):
    """Halves a map until one pixel is left."""

    def __init__(self, halvings: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, 2, 1) for _ in range(halvings - 1))
        self.convs.append(nn.Conv2d(WIDTH, WIDTH, 2))  # on 2x2 pixels, five of nine taps see padding
        self.linear = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        for conv in self.convs:
            x = F.leaky_relu_(conv(x), 0.01)
        return self.linear(x.flatten(1))


class E4e(nn.Module):
    w_avg: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.backbone = IrSe50()
        self.laterals = nn.ModuleList(nn.Conv2d(channels, WIDTH, 1) for channels in (256, 128))
        self.heads = nn.ModuleList(Head(4 + level) for level in LEVEL_OF_ROW)
        self.register_buffer("w_avg", torch.empty(ROWS, WIDTH))

    def forward(self, frames: Tensor, meshes: Tensor | None = None) -> Tensor:
        """(B, 3, 256, 256) -> (B, 18, 512). It takes meshes only to be called like our encoder."""
        _, fine, middle, coarse = self.backbone(frames)
        pyramid = [coarse]
        for lateral, x in zip(self.laterals, (middle, fine), strict=True):
            above = F.interpolate(pyramid[-1], x.shape[2:], mode="bilinear", align_corners=True)
            pyramid.append(above + lateral(x))
        rows = [head(pyramid[level]) for head, level in zip(self.heads, LEVEL_OF_ROW, strict=True)]
        return self.w_avg + torch.stack([rows[0], *(rows[0] + delta for delta in rows[1:])], 1)
