"""MediaPipe's 468-point face mesh in torch, so that a loss can look through it."""

import torch.nn.functional as F
from torch import Tensor, nn

INPUT_SIDE = 192
WIDTHS = (16, 16, 32, 32, 32, 64, 64, 64, *[128] * 9)
HALVING = (2, 5, 8, 11, 14)


def same_padding(x: Tensor, stride: int) -> Tensor:
    """TensorFlow pads a strided 3x3 kernel on the far sides only."""
    return F.pad(x, (0, 1, 0, 1)) if stride == 2 else x


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.stride, self.added = stride, outputs - inputs
        self.depthwise = nn.Conv2d(inputs, inputs, 3, stride, 2 - stride, groups=inputs)
        self.pointwise = nn.Conv2d(inputs, outputs, 1)
        self.activation = nn.PReLU(outputs)

    def forward(self, x: Tensor) -> Tensor:
        y = self.pointwise(self.depthwise(same_padding(x, self.stride)))
        if self.stride == 2:
            x = F.pad(F.max_pool2d(x, 2), (0, 0, 0, 0, 0, self.added))
        return self.activation(x + y)


class FaceMesh(nn.Sequential):
    def __init__(self) -> None:
        blocks = (
            Block(inputs, outputs, 2 if n in HALVING else 1)
            for n, (inputs, outputs) in enumerate(zip((16, *WIDTHS), WIDTHS, strict=False))
        )
        super().__init__(
            *(nn.Conv2d(3, 16, 3, 2), nn.PReLU(16), *blocks),
            *(nn.Conv2d(128, 32, 1), nn.PReLU(32), Block(32, 32), nn.Conv2d(32, 468 * 3, 3)),
        )

    def forward(self, input: Tensor) -> Tensor:
        """Crops in [-1, 1] -> points (B, 468, 3), as fractions of the crop's side."""
        return super().forward(same_padding((input + 1) / 2, 2)).view(-1, 468, 3) / INPUT_SIDE
