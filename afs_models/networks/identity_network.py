"""The compact encoder's eye for identity: a small ResNet, distilled from an ArcFace-trained teacher.

It learns from generated faces alone. dlib's embedding, which learnt from photographs, goes in beside it.
"""

import itertools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import EMBEDDING

FEATURES = 128  # the length of the teacher's embedding
LEVELS = ((64, 2), (128, 3), (192, 2))  # channels and blocks, at 28, 14 and 7 px
HIDDEN = 512


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, int(kernel == 3), groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = _conv(channels, channels), _conv(channels, channels)
        nn.init.zeros_(self.second.get_parameter("1.weight"))  # it starts as the identity

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.silu(self.first(x)))


class IdentityNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [_conv(3, 32, stride=2), nn.SiLU()]
        for (inputs, _), (outputs, blocks) in itertools.pairwise([(32, 0), *LEVELS]):
            layers += [_conv(inputs, outputs, stride=2), *(Block(outputs) for _ in range(blocks))]
        # Faces are aligned, so each place gets its own weight, where an average would lose the layout.
        pooling = [_conv(LEVELS[-1][0], HIDDEN, 1), nn.SiLU(), _conv(HIDDEN, HIDDEN, 7, groups=HIDDEN)]
        self.backbone = nn.Sequential(*layers, *pooling, nn.Flatten())
        self.hint = nn.Sequential(nn.BatchNorm1d(EMBEDDING), nn.Linear(EMBEDDING, HIDDEN), nn.SiLU())
        self.head = nn.Linear(2 * HIDDEN, FEATURES)
        self.guesser = nn.Linear(HIDDEN, FEATURES)

    def guess(self, embeddings: Tensor) -> Tensor:
        """The best that dlib's embedding alone can tell, for a face whose photo is gone."""
        return F.normalize(self.guesser(self.hint(embeddings)).float())

    def forward(self, chips: Tensor, embeddings: Tensor) -> Tensor:
        """ArcFace's crops (B, 3, 112, 112) and dlib's embeddings of them -> unit vectors (B, 128)."""
        seen = self.backbone(chips.contiguous(memory_format=torch.channels_last))
        return F.normalize(self.head(torch.cat([seen, self.hint(embeddings)], 1)).float())
