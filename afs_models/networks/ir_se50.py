"""IR-SE-50, the backbone of ArcFace and of the encoders. Batch norms are folded at conversion."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Levels = Sequence[tuple[int, int]]  # channels, blocks
LEVELS = ((64, 3), (128, 4), (256, 14), (512, 3))


class ChannelAffine(nn.Module):
    """A batch norm that comes before zero padding, and so cannot fold into the convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.bias.to(x.dtype)[:, None, None], x, self.weight.to(x.dtype)[:, None, None])


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.norm = ChannelAffine(inputs)
        self.first = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.activation = nn.PReLU(outputs)
        self.second = nn.Conv2d(outputs, outputs, 3, stride, padding=1)
        self.squeeze = nn.Conv2d(outputs, outputs // 16, 1, bias=False)
        self.excite = nn.Conv2d(outputs // 16, outputs, 1, bias=False)
        self.shortcut = nn.Conv2d(inputs, outputs, 1) if inputs != outputs else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.second(self.activation(self.first(self.norm(x))))
        gate = self.excite(F.relu(self.squeeze(y.mean((2, 3), keepdim=True)))).sigmoid()
        return torch.addcmul(self.shortcut(x[..., :: self.stride, :: self.stride]), y, gate)


class IrSe50(nn.Module):
    def __init__(self, channels: int = 3, levels: Levels = LEVELS) -> None:
        super().__init__()
        inputs = levels[0][0]
        self.stem = nn.Conv2d(channels, inputs, 3, padding=1)
        self.activation = nn.PReLU(inputs)
        self.levels = nn.ModuleList()
        for outputs, blocks in levels:
            rest = (Block(outputs, outputs, 1) for _ in range(blocks - 1))
            self.levels.append(nn.Sequential(Block(inputs, outputs, 2), *rest))
            inputs = outputs

    def forward(self, x: Tensor) -> list[Tensor]:
        """Each level's map, from half the input's size down to a sixteenth."""
        x, maps = self.activation(self.stem(x)), []
        for level in self.levels:
            maps.append(x := level(x))
        return maps
