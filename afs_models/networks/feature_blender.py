"""HiRes's target encoder and decoder (sections 1.2 and 1.3 of its supplement).

Maps and widths go from 8 px upwards. Constant gains are folded into the weights.
"""

import itertools
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.networks.stylegan2 import blur_kernel


class TargetEncoder(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, widths[-1], 1)
        self.downs = nn.ModuleList(nn.Conv2d(a, b, 3, 2) for a, b in itertools.pairwise(reversed(widths)))

    def forward(self, picture: Tensor) -> list[Tensor]:
        maps = [x := F.leaky_relu_(self.stem(picture), 0.2)]
        for down in self.downs:
            blurred = F.conv2d(x, blur_kernel(x) / 4, padding=2, groups=x.shape[1])
            maps.append(x := F.leaky_relu_(down(blurred), 0.2))
        return maps[::-1]


class Decoder(nn.Module):
    def __init__(self, widths: Sequence[int], hidden: int) -> None:
        super().__init__()
        inputs = [widths[0], *(2 * width for width in widths[1:])]
        self.ups = nn.ModuleList(
            nn.ConvTranspose2d(a, b, 3, 2) for a, b in zip(inputs, widths[1:], strict=False)
        )
        self.hidden, self.colour = (
            nn.Conv2d(inputs[-1], hidden, 3, padding=1),
            nn.Conv2d(hidden, 3, 3, padding=1),
        )

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        x = maps[0]
        for up, blended in zip(self.ups, maps[1:], strict=True):
            x = up(x)
            x = torch.cat([blended, F.conv2d(x, blur_kernel(x), padding=1, groups=x.shape[1])], 1)
        return self.colour(F.leaky_relu_(self.hidden(x), 0.2))


class FeatureBlender(nn.Module):
    """Decodes the generator's features under the masks, and the target's around them."""

    def __init__(self, widths: Sequence[int], hidden: int) -> None:
        super().__init__()
        self.encoder, self.decoder = TargetEncoder(widths), Decoder(widths, hidden)

    def forward(self, drawn: Sequence[Tensor], target: Tensor, masks: Sequence[Tensor]) -> Tensor:
        levels = zip(self.encoder(target), drawn, masks, strict=True)
        return self.decoder([seen + (x - seen) * mask for seen, x, mask in levels])
