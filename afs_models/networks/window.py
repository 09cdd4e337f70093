"""Parts of a generator's frame, so that it draws no more than is wanted."""

import copy
from typing import NamedTuple

from torch import Tensor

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
        # Cut with the channels last, or the gradient comes back in the other layout, which is slow.
        return [x.permute(0, 2, 3, 1)[:, ys, xs].permute(0, 3, 1, 2) for x in maps]

    def double(self) -> None:
        self.size *= 2
        self.rows = slice(2 * self.rows.start, 2 * self.rows.stop)
        self.columns = slice(2 * self.columns.start, 2 * self.columns.stop)

    def halves(self) -> tuple[int, list["Cropper"]]:
        """The axis of a map along which the window is longer, and a cropper for each half of it."""
        top, left, bottom, right = self.window
        first, second = copy.copy(self), copy.copy(self)
        if tall := bottom - top >= right - left:
            first.window = self.window._replace(bottom=(top + bottom) // 2)
            second.window = self.window._replace(top=first.window.bottom)
        else:
            first.window = self.window._replace(right=(left + right) // 2)
            second.window = self.window._replace(left=first.window.right)
        return 2 if tall else 3, [first, second]

    def part_of(self, whole: Tensor) -> Tensor:
        return whole[..., self.rows, self.columns]
