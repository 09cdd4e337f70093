"""Hides part of a photo for good: what remains of it is a few colours, each with noise added."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.errors import InvalidInputError
from afs_models.faces.detection import Detection
from afs_models.geometry.square import CORNERS, Box, Pixels, bounds, box
from afs_models.methods import Hiding

HEAD_OVER_BOX = 1.2  # a detector's box leaves out the hairline, the ears and some of the chin
ROUNDED, SQUARE = 2.5, np.inf  # the norms whose unit circles are the two shapes
FADE = 0.2  # of a shape's radius, all of it outside the shape, so that nothing inside shows through
CELLS = {"blur": 4, "pixelate": 7}  # across a shape and its fade. The face takes 70% of that
NOISE = 6  # levels, so that trying known photos against a result cannot confirm one exactly
SOLID = (96, 96, 96)
MATTE_SIDE = 256  # at most, at which a shape is computed


@dataclass(frozen=True)
class Shape:
    """A rounded or a square box, which may be turned."""

    centre: complex
    across: complex  # from the middle of its left side to the middle of its right side
    height: float
    norm: float

    @classmethod
    def over_face(cls, face: Detection) -> "Shape":
        """At least four fifths as wide as tall, as the box of a profile is narrow and its place unsure."""
        width = max(abs(face.across), 0.8 * face.height)
        across = face.across / abs(face.across) * width
        return cls(face.centre, HEAD_OVER_BOX * across, HEAD_OVER_BOX * face.height, ROUNDED)

    @classmethod
    def over_box(cls, place: Box) -> "Shape":
        left, top, right, bottom = place
        return cls(complex(left + right, top + bottom) / 2, right - left, bottom - top, SQUARE)

    def corners(self, scale: float = 1) -> NDArray[np.float32]:
        x, y = scale * (CORNERS - 0.5).T
        places = self.centre + x * self.across + y * self.height * 1j * self.across / abs(self.across)
        return np.column_stack([places.real, places.imag]).astype(np.float32)

    def opacity(self, places: NDArray[np.complex128]) -> NDArray[np.float32]:
        own = (places - self.centre) * abs(self.across) / self.across
        offsets = [2 * own.real / abs(self.across), 2 * own.imag / self.height]
        return np.asarray(np.clip(1 - (np.linalg.norm(offsets, self.norm, 0) - 1) / FADE, 0, 1), np.float32)


def hide(pixels: Pixels, matte: NDArray[np.uint8], shape: Shape, hiding: Hiding) -> Box:
    """Changes `pixels` and `matte` in place, and returns the box that is hidden."""
    if (shape.corners().min(0) >= pixels.shape[1::-1]).any():
        raise InvalidInputError(
            f"a box to hide lies outside the photo of {pixels.shape[1]} x {len(pixels)} px"
        )
    region = bounds(shape.corners(1 + FADE), pixels.shape)
    part, opacity = pixels[region], _opacity(shape, *region)
    part[:] = cv2.blendLinear(_filling(part, hiding), part, opacity, 1 - opacity)
    np.maximum(matte[region], np.ceil(255 * opacity).astype(np.uint8), out=matte[region])
    return box(shape.corners(), pixels.shape)


def _opacity(shape: Shape, rows: slice, columns: slice) -> NDArray[np.float32]:
    size = (columns.stop - columns.start, rows.stop - rows.start)
    xs, ys = (
        span.start + (np.arange(count := min(length, MATTE_SIDE)) + 0.5) * length / count
        for span, length in zip((columns, rows), size, strict=True)
    )
    opacity = cv2.dilate(shape.opacity(xs + 1j * ys[:, None]), np.ones((3, 3), np.uint8))  # as it is enlarged
    return np.asarray(cv2.resize(opacity, size), np.float32).clip(0, 1)


def _filling(part: Pixels, hiding: Hiding) -> Pixels:
    if hiding == "solid":
        return np.full_like(part, SOLID)
    colours = cv2.resize(part, (CELLS[hiding],) * 2, interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng().normal(0, NOISE, (*colours.shape[:2], 1))  # in brightness, so grey stays
    colours = (colours + noise).clip(0, 255).astype(np.uint8)
    enlarging = cv2.INTER_CUBIC if hiding == "blur" else cv2.INTER_NEAREST
    return np.asarray(cv2.resize(colours, part.shape[1::-1], interpolation=enlarging))
