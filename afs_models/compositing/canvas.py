"""A photo while it is being changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.compositing.matte import Matte, filled
from afs_models.geometry.square import Pixels, Points, bounds

Level = TypeVar("Level", np.uint8, np.float32)
NEIGHBOUR_FEATHER = 0.04  # of a patch's side: about as wide as the fade at a face's own outline


def shrunk(picture: NDArray[Level], scale: float) -> NDArray[Level]:
    if scale >= 1:
        return picture
    return np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


@dataclass(frozen=True, repr=False)
class Cutout:
    """One pasted face."""

    region: tuple[slice, slice]
    pixels: Pixels
    matte: NDArray[np.uint8]


class Canvas:
    """Every pixel where `matte` is 0 is still the photo's own."""

    def __init__(self, photo: Pixels) -> None:
        self.pixels = photo.copy()
        self.matte = np.zeros(photo.shape[:2], np.uint8)
        self.cutouts: list[Cutout] = []  # in the order that they were added

    def add(self, cutout: Cutout) -> None:
        self.cutouts.append(cutout)
        covered = self.matte[cutout.region]
        cv2.copyTo(cutout.pixels, cutout.matte, self.pixels[cutout.region])
        np.maximum(covered, cutout.matte, out=covered)


class Patch:
    """The part of a canvas around some points, at `scale` times its size."""

    def __init__(self, canvas: Canvas, points: Points, scale: float) -> None:
        self.canvas, self.scale = canvas, scale
        self.region = bounds(points, canvas.pixels.shape, margin=2 / scale)
        self.pixels = shrunk(canvas.pixels[self.region], scale)

    def place(self, points: Points) -> Points:
        corner = np.array([self.region[1].start, self.region[0].start], np.float32)
        return (points[:, :2] - corner) * np.float32(self.scale)

    def add(self, change: NDArray[np.float32], matte: Matte, others: Sequence[Points] = ()) -> None:
        """Add `change` wherever `matte` is above 0. A change, unlike a face, leaves the detail finer than the patch.

        It fades out before the outlines `others`, which are in the photo's pixels.
        """
        if others:
            clear = self.clear_of(others)
            change, matte = change * clear[..., None], matte * clear
        pixels = self.canvas.pixels[self.region]
        size = pixels.shape[1::-1]
        steps = cv2.resize(np.rint(change).astype(np.int16), size)
        levels = cv2.resize(np.ceil(matte.clip(0, 1) * 255).astype(np.uint8), size)
        cutout = Cutout(self.region, np.asarray(cv2.add(pixels, steps, dtype=cv2.CV_8U)), np.asarray(levels))
        self.canvas.add(cutout)

    def clear_of(self, outlines: Sequence[Points]) -> Matte:
        outside = 255 - filled([self.place(outline) for outline in outlines], self.pixels.shape)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, 5) - 2  # enlarging spreads a matte by a pixel
        feather = NEIGHBOUR_FEATHER * max(distance.shape)
        return np.asarray(distance.clip(0, feather) / feather, np.float32)
