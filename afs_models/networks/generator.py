"""What the two StyleGAN generators share: the mapping network and the way they are called."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH

GRID = 32


class Window(NamedTuple):
    """A part of the generator's frame, in 32nds of its side."""

    top: int = 0
    left: int = 0
    bottom: int = GRID
    right: int = GRID

    def slices(self, size: int, margin: int = 0) -> tuple[slice, slice]:
        """The window's rows and columns in a map of `size` pixels."""
        top, left, bottom, right = (edge * size // GRID for edge in self)
        return (
            slice(max(top - margin, 0), min(bottom + margin, size)),
            slice(max(left - margin, 0), min(right + margin, size)),
        )


FRAME = Window()


class Cropper:
    """Keeps a growing feature map cut down to a window, and remembers where the cut lies."""

    def __init__(self, window: Window, margin: int) -> None:
        self.window, self.margin = window, margin
        self.size = 4
        self.rows = self.columns = slice(0, 4)

    def crop(self, *maps: Tensor, margin: int | None = None) -> list[Tensor]:
        if self.size < GRID:
            return list(maps)
        rows, columns = self.window.slices(self.size, self.margin if margin is None else margin)
        top, left = self.rows.start, self.columns.start
        self.rows, self.columns = rows, columns
        ys, xs = slice(rows.start - top, rows.stop - top), slice(columns.start - left, columns.stop - left)
        return [x[..., ys, xs] for x in maps]

    def double(self) -> None:
        self.size *= 2
        self.rows = slice(2 * self.rows.start, 2 * self.rows.stop)
        self.columns = slice(2 * self.columns.start, 2 * self.columns.stop)

    def part_of(self, whole: Tensor) -> Tensor:
        return whole[..., self.rows, self.columns]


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
    """G: W+ -> a 1024 px picture in about [-1, 1]."""

    def layers(self, w: Tensor, window: Window = FRAME) -> Iterator[Tensor]:
        """The outputs of `convs.0`, `convs.1` and so on, and last the picture in `window`."""
        raise NotImplementedError

    def forward(self, w: Tensor, window: Window = FRAME) -> Tensor:
        return deque(self.layers(w, window), maxlen=1).pop()
