"""Small heads that stand in for the compact generator's last blocks, where a smaller picture will do."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import WIDTH
from afs_models.networks.mobile_stylegan import CHANNELS, MobileStyleGan
from afs_models.networks.window import FRAME, Window

BLOCKS_RUN = {128: 4, 256: 5, 512: 6}  # of the generator's seven, for each side of the picture
HIDDEN = 32


class Head(nn.Module):
    """A feature map -> the picture at twice its size."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(channels, HIDDEN, 1)
        self.mix = nn.Conv2d(HIDDEN, HIDDEN, 3, padding=1)
        self.colour = nn.Linear(WIDTH, 2 * HIDDEN)
        self.out = nn.Conv2d(HIDDEN, 12, 3, padding=1)
        nn.init.zeros_(self.colour.weight)

    def forward(self, features: Tensor, fine_style: Tensor) -> Tensor:
        x = self.reduce(features)
        gain, bias = self.colour(0.1 * fine_style)[..., None, None].chunk(2, 1)
        x = torch.addcmul(bias, x + self.mix(F.leaky_relu(x, 0.2)), 1 + gain)
        return F.pixel_shuffle(self.out(F.leaky_relu_(x, 0.2)), 2)


class Preview(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.ModuleDict({str(side): Head(CHANNELS[n]) for side, n in BLOCKS_RUN.items()})

    def picture(self, generator: MobileStyleGan, features: Tensor, w: Tensor, side: int) -> Tensor:
        """From the generator's features after `BLOCKS_RUN[side]` blocks."""
        skipped = BLOCKS_RUN[side]
        fine_style = w[:, 2 * skipped + 1 : 16].mean(1)
        return self.heads[str(side)](generator.modulated(skipped, features, w), fine_style)

    def forward(self, generator: MobileStyleGan, w: Tensor, side: int, window: Window = FRAME) -> Tensor:
        """`window` of what `generator(w)` would look like at `side` px."""
        return self.picture(generator, generator.features(w, BLOCKS_RUN[side], window), w, side)
