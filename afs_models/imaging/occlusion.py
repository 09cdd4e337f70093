"""Finds what lies in front of a face, so that it stays there."""

import cv2
import numpy as np

from afs_models.imaging.geometry import Pixels, Points
from afs_models.imaging.landmarks import OUTER_LIPS, OVAL, ffhq_square
from afs_models.imaging.matte import Matte, filled

SIDE = 192  # the aligned frame's side at which the search runs
FOREIGN = 20.0  # distance in CIELAB from anything that the drawn face shows nearby


def uncovered(face: Pixels, target: Pixels, mesh: Points) -> Matte:
    """1 where the target shows its face, and 0 where something covers it.

    A cover has a colour that the drawn face lacks there, and reaches in from the face's edge.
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
    drawn = drawn + np.median(seen[inside] - drawn[inside], 0)
    near = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    beyond = np.maximum(seen - cv2.dilate(drawn, near), cv2.erode(drawn, near) - seen).clip(0)
    distance = np.linalg.norm(beyond * [0.6, 1.3, 1.3], axis=2)

    _, regions = cv2.connectedComponents((inside & (distance > FOREIGN / 2)).astype(np.uint8))
    rim = inside & (cv2.erode(inside.astype(np.uint8), near) == 0)
    mouth = filled([mesh[OUTER_LIPS] * scale], seen.shape) > 0
    strong = np.bincount(regions[(distance > FOREIGN) & ~mouth], minlength=regions.max() + 1)
    covers = [n for n in np.unique(regions[rim]) if n and strong[n] >= 12]
    mask = cv2.morphologyEx(np.isin(regions, covers).astype(np.float32), cv2.MORPH_CLOSE, near)
    soft = cv2.GaussianBlur(cv2.dilate(mask, near), (0, 0), 1.2)
    return np.asarray(1 - np.minimum(1.3 * cv2.resize(soft, target.shape[1::-1]), 1), np.float32)
