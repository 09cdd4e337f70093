"""Which pixels of a face are replaced."""

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.geometry.landmarks import OVAL
from afs_models.geometry.square import Points

Matte = NDArray[np.float32]  # (height, width), from 0 (keep) to 1 (replace)
FEATHER = 0.04  # of the aligned frame's side, like all lengths here
SURROUND = 25 / 1024


def filled(outlines: list[Points], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    canvas = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        sixteenths = np.round((outline[:, :2] - 0.5) * 16).astype(np.int32)
        cv2.fillPoly(canvas, [sixteenths], (255,), shift=4)
    return canvas


def feathered(mask: NDArray[np.uint8], side: float) -> Matte:
    """Fades out inside the mask, so that a jaw is never drawn twice."""
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    ramp = np.minimum(depth / np.float32(FEATHER * side), 1)
    return np.asarray(ramp * ramp * (3 - 2 * ramp), np.float32)


def head_mask(mesh: Points, size: int) -> NDArray[np.uint8]:
    """The face and a band around it, as HiRes blends under, for a mesh in a frame of side 1."""
    reach = np.ones((round(2 * SURROUND * size),) * 2, np.uint8)
    return np.asarray(cv2.dilate(filled([mesh[OVAL] * size], (size, size)), reach))
