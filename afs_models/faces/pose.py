"""Which way a head is turned, and how much it smiles, from its mesh. Needs no torch."""

import numpy as np

from afs_models.geometry.landmarks import EYE_CORNERS, MOUTH_CORNERS
from afs_models.geometry.square import Points

LEFT_SIDE, RIGHT_SIDE, BROW_TOP, CHIN = 234, 454, 10, 152
Pose = tuple[float, float, float]  # yaw, pitch and roll in degrees: to the viewer's right, up and clockwise


def pose_of(mesh: Points) -> Pose:
    across, up = mesh[RIGHT_SIDE] - mesh[LEFT_SIDE], mesh[BROW_TOP] - mesh[CHIN]
    slopes = [(across[2], np.hypot(*across[:2])), (up[2], np.hypot(*up[:2])), (across[1], across[0])]
    yaw, pitch, roll = (float(np.degrees(np.arctan2(*slope))) for slope in slopes)
    return yaw, pitch, roll


def mouth_width(mesh: Points) -> float:
    """Over the span of the eyes. Both are taken in three dimensions, so a turn changes it little."""
    mouth, eyes = (np.linalg.norm(mesh[right] - mesh[left]) for left, right in (MOUTH_CORNERS, EYE_CORNERS))
    return float(mouth / eyes)
