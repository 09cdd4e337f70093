"""Warps a head in its photo by a thin-plate spline, which fades to nothing around it."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.compositing import spline
from afs_models.compositing.canvas import Canvas, Patch
from afs_models.geometry.landmarks import mesh_square
from afs_models.geometry.square import CORNERS, Points, Square, as_complex

Maps = NDArray[np.float32]  # (height, width, channels)
GRID = 480  # cells along a square's side, at which a lip's edge is still followed
HEAD_CIRCLE = 1.6  # its diameter, in sides of the mesh's square. Outside it nothing moves
PINS, PINNED_AT = 24, 0.9  # points that hold the surroundings still, and their share of that circle's radius
PINS_WIDTH = 0.8  # of their height: a head is narrower than it is tall
CLEARANCE = 0.04  # of the circle's diameter, between a pin and what moves
LEAST_SHIFT = 1 / 32  # pixels: OpenCV's finest step


def interpolated(values: Points, knots: Points, square: Square) -> Maps:
    """Over the square's grid, from two `values` at each of the `knots`, which are in the photo."""
    start, landing = (
        torch.from_numpy(as_complex(p))[None] for p in (values, square.from_photo(knots) * GRID)
    )
    return torch.view_as_real(spline.warp(start, landing, GRID)[0]).numpy()


def on_patch(maps: Maps, square: Square, patch: Patch) -> Maps:
    """From a square's grid to a patch's pixels."""
    corners = patch.place(square.to_photo(CORNERS))
    matrix = cv2.getAffineTransform(CORNERS[:3] * GRID - 0.5, corners[:3] - 0.5)
    size = patch.pixels.shape[1::-1]
    return np.asarray(cv2.warpAffine(maps, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.float32)


def warp_head(canvas: Canvas, mesh: Points, start: Points, landing: Points, others: Sequence[Points]) -> None:
    """Move what is at each of `start` to its `landing`. Nothing moves inside the outlines `others`."""
    square = mesh_square(mesh).turned(HEAD_CIRCLE)
    pins = _pins(square, np.vstack([start[:, :2], landing[:, :2]]), canvas.pixels.shape)
    start, landing = (np.vstack([points[:, :2], pins]) for points in (start, landing))
    radius = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, GRID, dtype=np.float32)] * 2))
    fade = ((1 - radius) / (1 - PINNED_AT)).clip(0, 1)[..., None]

    patch = Patch(canvas, square.to_photo(CORNERS), scale=1)
    flow = on_patch(interpolated(start - landing, landing, square) * fade, square, patch)
    if others:
        flow *= patch.clear_of(others)[..., None]
    moves = 255 - cv2.inRange(flow, np.full(2, -LEAST_SHIFT), np.full(2, LEAST_SHIFT))
    flags = cv2.WARP_RELATIVE_MAP | cv2.INTER_CUBIC
    cv2.copyTo(
        cv2.remap(patch.pixels, flow, np.empty(0), flags, None, cv2.BORDER_REFLECT), moves, patch.pixels
    )
    canvas.matte[patch.region] |= np.asarray(moves, np.uint8)


def _pins(square: Square, moving: Points, shape: tuple[int, ...]) -> Points:
    """Around the head, and on the photo's edge where that is nearer, as there is nothing beyond it to show."""
    angles = np.linspace(0, 2 * np.pi, PINS, endpoint=False, dtype=np.float32)
    ring = square.to_photo(
        0.5 + PINNED_AT / 2 * np.column_stack([PINS_WIDTH * np.cos(angles), np.sin(angles)])
    )
    within, hull = ring.clip(0, np.array(shape[1::-1], np.float32)), cv2.convexHull(moving)
    clear = [cv2.pointPolygonTest(hull, pin, True) < -CLEARANCE * square.side for pin in within.tolist()]
    return np.where(np.array(clear)[:, None], within, ring)
