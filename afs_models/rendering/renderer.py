"""What every renderer is asked for, and what it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from afs_models.compositing.canvas import shrunk
from afs_models.compositing.compositor import FRAME_SIDE
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.latent import Code
from afs_models.networks.window import FRAME, Window

ENLARGEMENT_ALLOWED = 0.3  # in octaves: a frame is halved even if it must then grow by up to 23%


@dataclass(frozen=True, repr=False)
class Target:
    """The face that a render replaces."""

    photo: Pixels
    square: Square  # the aligned frame
    mesh: Points
    code: Code


@dataclass(frozen=True, repr=False)
class RenderRequest:
    code: Code
    window: Window = FRAME  # the part of the frame that will be used
    side: float = FRAME_SIDE  # that the frame will have in the photo, in pixels
    target: Target | None = None
    landmarks: Points | None = None  # the caller's, of the source and the target


@dataclass(frozen=True, repr=False)
class Render:
    frame: Pixels  # square, and smaller than FRAME_SIDE where the request's side allows
    mesh: Points  # in the frame's pixels
    code: Code  # that was drawn

    @classmethod
    def of(cls, frame: Pixels, code: Code, side: float, fitter: MeshFitter) -> "Render":
        """Halve `frame` until it is about `side` pixels wide, and fit its mesh."""
        halvings = int(np.log2(max(len(frame) / side, 1)) + ENLARGEMENT_ALLOWED)
        frame = shrunk(frame, 0.5**halvings)
        return cls(frame, fitter.fit_aligned(frame)[0], code)


class Renderer(Protocol):
    def __call__(self, requests: Sequence[RenderRequest]) -> Iterator[Render]:
        """One render for each request, which does not depend on the others."""
