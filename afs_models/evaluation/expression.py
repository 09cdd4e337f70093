"""How far swaps' landmarks lie from their targets'."""

from collections.abc import Sequence

import numpy as np

from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, NOSE, OUTER_LIPS, RIGHT_EYE
from afs_models.geometry.square import Points

FEATURES = BROWS + LEFT_EYE + RIGHT_EYE + NOSE + OUTER_LIPS + INNER_LIPS


def error(swaps: Sequence[Points], targets: Sequence[Points]) -> float:
    """The mean distance of a point, in the meshes' own units."""
    return float(np.linalg.norm(np.subtract(swaps, targets)[:, FEATURES, :2], axis=2).mean())
