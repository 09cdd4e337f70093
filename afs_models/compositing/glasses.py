"""Keeps the target's glasses, which the generator would draw only in part or in another shape."""

import cv2
import numpy as np

from afs_models.compositing.matte import Matte, filled
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points, Square, as_complex

# Around the lenses and along the arms: from temple to temple over the brows, and back over the cheeks.
ZONE = [
    127,
    162,
    70,
    63,
    105,
    66,
    107,
    336,
    296,
    334,
    293,
    300,
    389,
    356,
    454,
    352,
    280,
    330,
    195,
    101,
    50,
    123,
    234,
]
BRIDGE = 0.18  # the least step in log brightness, down the nose's root, that a frame makes
SIDE = 256  # the aligned frame's side at which the search runs


def bridge_strength(photo: Pixels, mesh: Points) -> float:
    root = Square(complex(as_complex(mesh)[[168, 6]].mean()), 0.075 * ffhq_square(mesh).axis)
    light = np.log(root.view(photo, 24).mean(2) + 20)[:, 9:15]
    return float(np.median(np.abs(np.diff(light, 2, axis=0)).max(0)))


def glasses_matte(photo: Pixels, mesh: Points) -> Matte:
    """1 on and near the frames, and 0 everywhere for a face that wears none."""
    if bridge_strength(photo, mesh) < BRIDGE:
        return np.zeros(photo.shape[:2], np.float32)
    scale = min(SIDE / ffhq_square(mesh).side, 1)
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    edges = cv2.morphologyEx(
        np.log(small.mean(2, np.float32) + 20), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
    )
    frames = ((edges > 0.2) & (filled([mesh[ZONE] * scale], small.shape) > 0)).astype(np.float32)
    soft = cv2.GaussianBlur(
        cv2.dilate(cv2.morphologyEx(frames, cv2.MORPH_CLOSE, disc), disc[1:-1, 1:-1]), (0, 0), 1.5
    )
    return np.asarray(np.minimum(1.3 * cv2.resize(soft, photo.shape[1::-1]), 1), np.float32)
