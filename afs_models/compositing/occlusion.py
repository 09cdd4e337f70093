"""Finds what lies in front of a face, so that it stays there."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.compositing.matte import Matte, filled
from afs_models.geometry.landmarks import FOREHEAD, OVAL, ffhq_square
from afs_models.geometry.square import Pixels, Points

Mask = NDArray[np.bool_]
SIDE = 192  # the aligned frame's side at which the search runs
WEIGHTS = np.array([0.6, 1.3, 1.3], np.float32)  # lightness varies most on a bare face
CRISP = 14.0  # the step at a cover's edge, which a shadow or a highlight lacks
FOREIGN = 16.0  # distance in CIELAB from anything that the drawn face shows nearby


def _fringe(seen: NDArray[Any], mesh: Points, inside: Mask, rim: Mask) -> Mask:
    """What hangs over the forehead, and is not the colour of skin. The generator would draw other hair."""
    other = np.linalg.norm((seen - np.median(seen[inside], 0)) * WEIGHTS, axis=2) > FOREIGN
    _, regions = cv2.connectedComponents(filled([mesh[FOREHEAD]], seen.shape) * other)
    return (regions > 0) & np.isin(regions, regions[rim])


def uncovered(face: Pixels, target: Pixels, mesh: Points) -> Matte:
    """1 where the target shows its face, and 0 where something covers it.

    A cover has a colour that the drawn face lacks there and a crisp edge, and reaches in from the face's edge.
    """
    scale = min(SIDE / ffhq_square(mesh).side, 1)
    drawn, seen = (
        cv2.cvtColor(
            cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) / np.float32(255),
            cv2.COLOR_RGB2Lab,
        )
        for picture in (face, target)
    )
    inside = filled([mesh[OVAL] * scale], seen.shape) > 0
    if not inside.any():
        return np.ones(target.shape[:2], np.float32)
    near = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    drawn = drawn + np.median(seen[inside] - drawn[inside], 0)
    beyond = np.maximum(seen - cv2.dilate(drawn, near), cv2.erode(drawn, near) - seen).clip(0)
    distance = np.linalg.norm(beyond * WEIGHTS, axis=2)
    steps = np.linalg.norm(cv2.morphologyEx(seen, cv2.MORPH_GRADIENT, near) * WEIGHTS, axis=2)

    count, regions = cv2.connectedComponents((inside & (distance > FOREIGN)).astype(np.uint8))
    core = cv2.erode(inside.astype(np.uint8), near) > 0
    border = core & (
        cv2.morphologyEx(regions.astype(np.uint16), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    )
    crispness = np.bincount(regions[border], steps[border], count) / np.bincount(
        regions[border], None, count
    ).clip(1)
    covers = [n for n in np.unique(regions[inside & ~core]) if n and crispness[n] > CRISP]
    covered = np.isin(regions, covers) | _fringe(seen, mesh * np.float32(scale), inside, inside & ~core)
    mask = cv2.morphologyEx(covered.astype(np.float32), cv2.MORPH_CLOSE, near)
    soft = cv2.GaussianBlur(cv2.dilate(mask, near), (0, 0), 1.2)
    return np.asarray(1 - np.minimum(1.3 * cv2.resize(soft, target.shape[1::-1]), 1), np.float32)
