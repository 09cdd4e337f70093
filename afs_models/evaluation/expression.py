"""How far a swap's landmarks lie from its target's."""

import numpy as np

from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, NOSE, OUTER_LIPS, RIGHT_EYE
from afs_models.geometry.square import Points

FEATURES = BROWS + LEFT_EYE + RIGHT_EYE + NOSE + OUTER_LIPS + INNER_LIPS


def error(swap: Points, target: Points) -> float:
    """The mean distance of a point, in the meshes' own units."""
    return float(np.linalg.norm((swap - target)[FEATURES, :2], axis=1).mean())
