"""What the two StyleGAN generators share: the mapping network and the way they are called."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH
from afs_models.networks.window import FRAME, Cropper, Window

TILE = 2**22  # bytes of a map, above which a CPU does better to draw its halves in turn


class Mapping(nn.Module):
    """StyleGAN2's f: Z -> W, with the constant gains folded into the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(8))

    def forward(self, z: Tensor) -> Tensor:
        x = z * torch.rsqrt(z.square().mean(1, keepdim=True) + 1e-8)
        for layer in self.layers:
            x = F.leaky_relu(layer(x), 0.2)
        return x

    @torch.no_grad()
    def mean(self) -> Tensor:
        return self(torch.randn(10_000, WIDTH, generator=torch.Generator().manual_seed(0))).mean(0)


class Prior(nn.Module):
    """The part of a generator that invents codes."""

    w_avg: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.mapping = Mapping()
        self.register_buffer("w_avg", torch.empty(WIDTH))

    def sample(self, z: Tensor, truncation: float) -> Tensor:
        """Codes in W+ for noise `z`, drawn towards the mean face as `truncation` falls from 1."""
        return self.w_avg.lerp(self.mapping(z), truncation)[:, None].repeat(1, ROWS, 1)


class Generator(Prior):
    """G: W+ -> a 1024 px picture in about [-1, 1]. Each block doubles the size of the maps."""

    BLOCKS: int
    MARGIN: int  # pixels of a block's input around a window, with which the window comes out exact

    def start(self, w: Tensor) -> list[Tensor]:
        """The 4x4 maps, features first."""
        raise NotImplementedError

    def block(self, i: int, maps: list[Tensor], w: Tensor, cropper: Cropper) -> list[Tensor]:
        """The output of the block's first convolution, and then the next maps."""
        raise NotImplementedError

    def picture(self, maps: list[Tensor], w: Tensor) -> Tensor:
        raise NotImplementedError

    def layers(self, w: Tensor, window: Window = FRAME) -> Iterator[Tensor]:
        """The outputs of `convs.0`, `convs.1` and so on, and last the picture in `window`."""
        maps, cropper = self.start(w), Cropper(window, self.MARGIN)
        for i in range(self.BLOCKS):
            maps = cropper.crop(*maps)
            cropper.double()
            hidden, *maps = self.block(i, maps, w, cropper)
            yield from (hidden, maps[0])
        yield self.picture(cropper.crop(*maps, margin=0), w)

    def features(self, w: Tensor, blocks: int, window: Window = FRAME) -> Tensor:
        """The feature map in `window` after so many blocks, at `4 * 2**blocks` px for the whole frame."""
        maps, cropper = self.start(w), Cropper(window, self.MARGIN)
        for i in range(blocks):
            maps = cropper.crop(*maps)
            cropper.double()
            maps = self.block(i, maps, w, cropper)[1:]
        return cropper.crop(maps[0], margin=0)[0]

    def forward(self, w: Tensor, window: Window = FRAME) -> Tensor:
        """The last of `layers`, drawn on a CPU in tiles that stay in its cache."""
        return self._tiles(0, self.start(w), w, Cropper(window, self.MARGIN))

    def _tiles(self, i: int, maps: list[Tensor], w: Tensor, cropper: Cropper) -> Tensor:
        if i == self.BLOCKS:
            return self.picture(cropper.crop(*maps, margin=0), w)
        maps = cropper.crop(*maps)
        if w.is_cpu and cropper.size >= 64 and maps[0][0].nbytes > TILE:
            axis, halves = cropper.halves()
            return torch.cat([self._tiles(i, maps, w, half) for half in halves], axis)
        cropper.double()
        return self._tiles(i + 1, self.block(i, maps, w, cropper)[1:], w, cropper)
