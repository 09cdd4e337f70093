"""dlib's face recogniser (King, 2017): a 29-layer ResNet on 150 px chips."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CHIP = 150
LEVELS = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))  # channels, blocks


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, down: bool) -> None:
        super().__init__()
        self.down = down
        self.first = nn.Conv2d(inputs, outputs, 3, stride=1 + down, padding=int(not down))
        self.second = nn.Conv2d(outputs, outputs, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.second(self.first(x).relu_())
        if self.down:  # dlib adds tensors of different shapes as if padded with zeros
            x = F.avg_pool2d(x, 2)
            x = F.pad(x, (0, 0, 0, 0, 0, y.shape[1] - x.shape[1]))
            y = F.pad(y, (0, x.shape[3] - y.shape[3], 0, x.shape[2] - y.shape[2]))
        return (x + y).relu_()


class DlibResNet(nn.Module):
    centre: Tensor  # the mean embedding, about which cosines are taken

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 32, 7, stride=2)
        self.levels = nn.ModuleList()
        inputs = 32
        for level, (outputs, blocks) in enumerate(LEVELS):
            rest = (Block(outputs, outputs, down=False) for _ in range(blocks - 1))
            self.levels.append(nn.Sequential(Block(inputs, outputs, down=level > 0), *rest))
            inputs = outputs
        self.head = nn.Linear(256, 128, bias=False)
        self.register_buffer("centre", torch.zeros(128))

    def describe(self, chips: Tensor) -> tuple[Tensor, Tensor]:
        """Chips in [-1, 1] -> embeddings (B, 128), and the 8x8 maps of 128 channels on the way."""
        mean = chips.new_tensor([122.782, 117.001, 104.298])[:, None, None]
        x = ((chips + 1) * 127.5 - mean) / 256
        x = F.max_pool2d(self.stem(x.contiguous(memory_format=torch.channels_last)).relu_(), 3, 2)
        maps = []
        for level in self.levels:
            maps.append(x := level(x))
        return self.head(x.mean((2, 3))), maps[2]

    def forward(self, chips: Tensor) -> Tensor:
        return self.describe(chips)[0]
