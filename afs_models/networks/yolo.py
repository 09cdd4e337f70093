"""The smallest YOLOv8, as NudeNet trained it, without the branch that gives boxes."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CLASSES = 18
STRIDES = (8, 16, 32)
HEAD_WIDTH = 64


class Conv(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2)

    def forward(self, x: Tensor) -> Tensor:
        return F.silu(self.conv(x), inplace=True)


class CrossStage(nn.Module):
    """Half of the channels pass through a chain of blocks, and every block's output is kept."""

    def __init__(self, inputs: int, outputs: int, blocks: int = 1, residual: bool = False) -> None:
        super().__init__()
        half, self.residual = outputs // 2, residual
        self.first = Conv(inputs, outputs, 1)
        self.blocks = nn.ModuleList(nn.Sequential(Conv(half, half), Conv(half, half)) for _ in range(blocks))
        self.last = Conv(outputs + blocks * half, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.first(x)]
        x = parts[0].chunk(2, 1)[1].contiguous(memory_format=torch.channels_last)
        for block in self.blocks:
            parts.append(x := block(x) + x if self.residual else block(x))
        return self.last(torch.cat(parts, 1))


class PyramidPooling(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.last = Conv(channels, channels // 2, 1), Conv(2 * channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.first(x)]
        for _ in range(3):
            parts.append(F.max_pool2d(parts[-1], 5, 1, 2))
        return self.last(torch.cat(parts, 1))


def _level(inputs: int, blocks: int) -> nn.Sequential:
    wider = 2 * inputs
    return nn.Sequential(Conv(inputs, wider, stride=2), CrossStage(wider, wider, blocks, residual=True))


def _head(inputs: int) -> nn.Sequential:
    return nn.Sequential(
        Conv(inputs, HEAD_WIDTH), Conv(HEAD_WIDTH, HEAD_WIDTH), nn.Conv2d(HEAD_WIDTH, CLASSES, 1)
    )


class Yolo(nn.Module):
    """Its layers are declared in the order of the published file's."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Conv(3, 16, stride=2), _level(16, 1), _level(32, 2)
        )  # an eighth of the size
        self.middle = _level(64, 2)
        self.coarse = nn.Sequential(_level(128, 1), PyramidPooling(256))
        self.into_middle, self.into_fine = CrossStage(384, 128), CrossStage(192, 64)
        self.halve_fine, self.back_into_middle = Conv(64, 64, stride=2), CrossStage(192, 128)
        self.halve_middle, self.back_into_coarse = Conv(128, 128, stride=2), CrossStage(384, 256)
        self.heads = nn.ModuleList(map(_head, (64, 128, 256)))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """RGB from 0 to 1 -> for each of `STRIDES`, logits (B, CLASSES, rows, columns) of a thing centred there."""
        fine = self.fine(pictures)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.into_middle(torch.cat([F.interpolate(coarse, scale_factor=2), middle], 1))
        fine = self.into_fine(torch.cat([F.interpolate(middle, scale_factor=2), fine], 1))
        middle = self.back_into_middle(torch.cat([self.halve_fine(fine), middle], 1))
        coarse = self.back_into_coarse(torch.cat([self.halve_middle(middle), coarse], 1))
        return [head(x).float() for head, x in zip(self.heads, (fine, middle, coarse), strict=True)]
