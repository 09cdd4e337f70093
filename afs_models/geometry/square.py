"""Square views of a photo: where they lie, and what they show.

Coordinates are continuous: the first pixel covers [0, 1) and has its centre at 0.5.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, 3), RGB
Points = NDArray[np.float32]  # (n, 2) or (n, 3): x, y and depth
Box = tuple[int, int, int, int]  # left, top, right, bottom
CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.float32)


@dataclass(frozen=True)
class Square:
    """A turned square in a photo. Inside it, coordinates run from 0 to 1."""

    centre: complex
    axis: complex  # from the middle of its left side to the middle of its right side

    @classmethod
    def around(cls, photo: Pixels) -> "Square":
        height, width = photo.shape[:2]
        return cls(complex(width, height) / 2, max(width, height))

    def turned(self, turn: complex) -> "Square":
        """About its centre; a `turn` that is not of length 1 also scales it."""
        return Square(self.centre, self.axis * turn)

    @property
    def side(self) -> float:
        return abs(self.axis)

    def to_photo(self, points: Points) -> Points:
        return _moved(points, self.axis, self.centre - self.axis * (0.5 + 0.5j))

    def from_photo(self, points: Points) -> Points:
        return _moved(points, 1 / self.axis, 0.5 + 0.5j - self.centre / self.axis)

    def view(self, photo: Pixels, size: int, border: int = cv2.BORDER_REPLICATE) -> Pixels:
        """The square's content at `size` pixels, without aliasing. Reads only what it covers."""
        rows, columns = bounds(self.to_photo(CORNERS), photo.shape, margin=2)
        part, step = photo[rows, columns], 1
        while self.side / step > math.sqrt(2) * size and min(part.shape[:2]) > 1:  # halving is quickest
            height, width = part.shape[0] // 2, part.shape[1] // 2
            half = cv2.resize(part[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            part, step = np.asarray(half), 2 * step
        turn = self.axis / size / step
        first = self.centre - self.axis * (0.5 + 0.5j) - complex(columns.start, rows.start)
        first = first / step + (turn - 1) * (0.5 + 0.5j)  # OpenCV puts pixel centres on integers
        matrix = np.array([[turn.real, -turn.imag, first.real], [turn.imag, turn.real, first.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(part, matrix, (size, size), flags=flags, borderMode=border))


def as_complex(points: Points) -> NDArray[np.complex64]:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def bounds(points: Points, shape: tuple[int, ...], margin: float = 0) -> tuple[slice, slice]:
    """The rows and columns of a photo around `points`; never empty."""

    def span(values: Points, limit: int) -> slice:
        start = min(max(math.floor(values.min() - margin), 0), limit - 1)
        return slice(start, max(min(math.ceil(values.max() + margin), limit), start + 1))

    return span(points[:, 1], shape[0]), span(points[:, 0], shape[1])


def box(points: Points, shape: tuple[int, ...]) -> Box:
    rows, columns = bounds(points, shape)
    return columns.start, rows.start, columns.stop, rows.stop


def _moved(points: Points, turn: complex, shift: complex) -> Points:
    flat = as_complex(points) * turn + shift
    return np.column_stack([flat.real, flat.imag, points[:, 2:] * abs(turn)]).astype(np.float32)
