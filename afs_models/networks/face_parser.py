"""The U-Net that labels each pixel of an aligned face with one of CelebAMask-HQ's 19 classes."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTHS = (16, 32, 64, 128, 256)
FACE_CLASSES = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)  # skin, nose, glasses, eyes, brows, mouth, lips


def _double(inputs: int, outputs: int) -> nn.Sequential:
    first, second = (nn.Conv2d(n, outputs, 3, padding=1) for n in (inputs, outputs))
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())


class FaceParser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(_double, (3, *WIDTHS), WIDTHS))
        self.up = nn.ModuleList(nn.ConvTranspose2d(n, n // 2, 2, 2) for n in WIDTHS[:0:-1])
        self.merge = nn.ModuleList(_double(n, n // 2) for n in WIDTHS[:0:-1])
        self.head = nn.Conv2d(WIDTHS[0], 19, 1)

    def forward(self, x: Tensor) -> Tensor:
        """(B, 3, 256, 256) -> logits (B, 19, 256, 256)."""
        skips: list[Tensor] = []
        for down in self.down:
            skips.append(down(F.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            x = merge(torch.cat([skips.pop(), up(x)], 1))
        return self.head(x)
