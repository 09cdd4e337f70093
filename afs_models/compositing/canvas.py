"""A photo while it is being changed."""

from collections.abc import Sequence

import cv2
import numpy as np

from afs_models.compositing.blend import Levels, weighted
from afs_models.compositing.matte import Matte, filled
from afs_models.geometry.square import CORNERS, Box, Pixels, Points, Square, bounds, box

NEIGHBOUR_FEATHER = 0.04  # of a patch's side: about as wide as the fade at a face's own outline


def shrunk(picture: Pixels, scale: float) -> Pixels:
    if scale >= 1:
        return picture
    return np.asarray(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


class Canvas:
    """Every pixel where `matte` is 0 is still the photo's own."""

    def __init__(self, photo: Pixels) -> None:
        self.pixels = photo.copy()
        self.matte = np.zeros(photo.shape[:2], np.uint8)

    def blur(self, face: Square) -> Box:
        """Leave no more than nine patches of colour where a face was."""
        corners = face.to_photo(0.1 + 0.8 * CORNERS)
        region = bounds(corners, self.pixels.shape)
        part = self.pixels[region]
        colours = cv2.resize(part, (3, 3), interpolation=cv2.INTER_AREA)
        part[:] = cv2.resize(colours, part.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        self.matte[region] = 255
        return box(corners, self.pixels.shape)


class Patch:
    """The part of a canvas around some points, at `scale` times its size."""

    def __init__(self, canvas: Canvas, points: Points, scale: float) -> None:
        self.canvas, self.scale = canvas, scale
        self.region = bounds(points, canvas.pixels.shape, margin=2 / scale)
        self.pixels = shrunk(canvas.pixels[self.region], scale)

    def place(self, points: Points) -> Points:
        corner = np.array([self.region[1].start, self.region[0].start], np.float32)
        return (points[:, :2] - corner) * np.float32(self.scale)

    def paste(self, face: Levels, matte: Matte, others: Sequence[Points] = ()) -> None:
        """Add the change rather than the face, so that detail finer than the patch survives.

        It fades out before the outlines `others`, which are in the photo's pixels.
        """
        if others:
            matte = matte * self._clear_of(others)
        pixels, covered = self.canvas.pixels[self.region], self.canvas.matte[self.region]
        size = pixels.shape[1::-1]
        change = cv2.resize(np.rint(weighted(face - self.pixels, matte)).astype(np.int16), size)
        levels = cv2.resize(np.ceil(matte * 255).astype(np.uint8), size)
        cv2.copyTo(cv2.add(pixels, change, dtype=cv2.CV_8U), levels, pixels)
        np.maximum(covered, levels, out=covered)

    def _clear_of(self, outlines: Sequence[Points]) -> Matte:
        outside = 255 - filled([self.place(outline) for outline in outlines], self.pixels.shape)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, 5) - 2  # enlarging spreads a matte by a pixel
        return np.asarray(np.clip(distance / (NEIGHBOUR_FEATHER * max(distance.shape)), 0, 1), np.float32)
