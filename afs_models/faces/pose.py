"""Which way a head is turned, and how much it smiles, from its mesh. Needs no torch."""

import numpy as np

from afs_models.geometry.landmarks import EYE_CORNERS, INNER_LIPS, MOUTH_CORNERS
from afs_models.geometry.square import Points

LEFT_SIDE, RIGHT_SIDE, BROW_TOP, CHIN = 234, 454, 10, 152
UPPER_LIP, LOWER_LIP = INNER_LIPS[1:10], INNER_LIPS[:10:-1]  # facing each other, point by point
Pose = tuple[float, float, float]  # yaw, pitch and roll in degrees: to the viewer's right, up and clockwise


def pose_of(mesh: Points) -> Pose:
    across, up = mesh[RIGHT_SIDE] - mesh[LEFT_SIDE], mesh[BROW_TOP] - mesh[CHIN]
    slopes = [(across[2], np.hypot(*across[:2])), (up[2], np.hypot(*up[:2])), (across[1], across[0])]
    yaw, pitch, roll = (float(np.degrees(np.arctan2(*slope))) for slope in slopes)
    return yaw, pitch, roll


def lip_gaps(mesh: Points) -> Points:
    """In pixels, from one corner of the mouth to the other. Negative where the lips cross."""
    down = mesh[CHIN] - mesh[BROW_TOP]
    return (mesh[LOWER_LIP] - mesh[UPPER_LIP]) @ down / np.linalg.norm(down)


def mouth_opening(mesh: Points) -> float:
    return float(lip_gaps(mesh).mean() / _span(mesh, EYE_CORNERS))


def smile_of(mesh: Points) -> float:
    """The mouth's width and opening over the span of the eyes, in three dimensions so that a turn matters little."""
    return _span(mesh, MOUTH_CORNERS) / _span(mesh, EYE_CORNERS) + mouth_opening(mesh)


def _span(mesh: Points, ends: list[int]) -> float:
    return float(np.linalg.norm(mesh[ends[1]] - mesh[ends[0]]))
