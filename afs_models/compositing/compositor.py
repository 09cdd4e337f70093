"""What every compositor is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.matte import Matte
from afs_models.geometry.square import Pixels, Points, Square, bounds
from afs_models.networks.window import GRID, Window

FRAME_SIDE = 1024  # of the generator's frame, in pixels


@dataclass(frozen=True, repr=False)
class Site:
    """Where a face goes, and what the compositor needs of its render."""

    square: Square  # the target's aligned frame
    mesh: Points  # the target's, in the photo's pixels
    window: Window  # the part of the frame to render
    side: float  # of the frame, in the pixels at which it will be used
    matte: Matte | None = None  # in the aligned frame, where a parser gave one


class Compositor(Protocol):
    def site(self, photo: Pixels, square: Square, mesh: Points) -> Site: ...

    def paste(
        self,
        canvas: Canvas,
        site: Site,
        frame: Pixels,
        frame_mesh: Points,
        *,
        others: Sequence[Points] = (),
        replace_eyes: bool = False,
    ) -> None:
        """`frame` is a render of any size, and `frame_mesh` its mesh in its own pixels.

        No pixel changes inside `others`, which are outlines in the photo. With `replace_eyes`, the
        target's eyes and brows go too, even behind glasses.
        """


def window_around(points: Points, margin: float) -> Window:
    """`points` are in a frame of side 1, and `margin` is in cells of the window's grid."""
    rows, columns = bounds(points * GRID, (GRID, GRID), margin)
    return Window(rows.start, columns.start, rows.stop, columns.stop)
