"""Warps a render onto the face that it replaces, by a thin-plate spline."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.geometry.landmarks import (
    BROWS,
    INNER_LIPS,
    LEFT_EYE,
    NOSE,
    OUTER_LIPS,
    OVAL,
    RIGHT_EYE,
)
from afs_models.geometry.square import Pixels, Points, as_complex

STEP = 6  # pixels between the places where the warp is computed
STIFFNESS = 1e-3
PINNED = OVAL[::2] + LEFT_EYE[::2] + RIGHT_EYE[::2] + INNER_LIPS
FREE = (BROWS[::2], NOSE)  # these keep the drawn shape, which carries identity
FOLLOW = 0.35  # how far a free part moves towards the target's place


def _kernel(a: NDArray[np.complex64], b: NDArray[np.complex64]) -> NDArray[np.float32]:
    squared = np.abs(a[:, None] - b) ** 2
    return np.column_stack([squared * np.log(squared + 1e-12), np.ones_like(a.real), a.real, a.imag])


def anchors(drawn: Points, target: Points) -> tuple[NDArray[np.complex64], NDArray[np.complex64]]:
    """Places in the drawing, and where in the target each must land."""
    start, goal = as_complex(drawn), as_complex(target)
    centred = start - start.mean()
    rigid = goal.mean() + centred * (centred.conj() @ goal) / (centred.conj() @ centred)
    landing = goal.copy()
    for part in FREE:
        landing[part] = rigid[part] + FOLLOW * (goal[part] - rigid[part])
    # Lips keep their drawn thickness, measured from the target's mouth opening.
    landing[OUTER_LIPS] = goal[INNER_LIPS] + rigid[OUTER_LIPS] - rigid[INNER_LIPS]
    chosen = [*PINNED, *OUTER_LIPS[::2], *(point for part in FREE for point in part)]
    return start[chosen], landing[chosen]


def origins(drawn: Points, target: Points, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """For each pixel of `shape`, its place in the drawing: a thin-plate spline between the meshes."""
    start, landing = anchors(drawn, target)
    height, width = shape[:2]
    scale = np.float32(max(height, width))
    knots, count = landing / scale, len(landing)
    system = np.zeros((count + 3, count + 3))
    system[:count] = _kernel(knots, knots)
    system[count:, :count] = system[:count, count:].T
    system[:count, :count] += STIFFNESS * np.eye(count)
    wanted = np.pad(np.column_stack([start.real, start.imag]), ((0, 3), (0, 0)))
    # In torch, since NumPy's threads would then spin on the cores that torch needs.
    weights = torch.linalg.solve(torch.from_numpy(system), torch.from_numpy(wanted).double()).float()

    rows, columns = -(-height // STEP), -(-width // STEP)
    ys, xs = (np.mgrid[:rows, :columns].astype(np.float32) + 0.5) * STEP / scale
    coarse = (
        (torch.from_numpy(_kernel((xs + 1j * ys).ravel(), knots)) @ weights).view(rows, columns, 2).numpy()
    )
    return np.asarray(cv2.resize(coarse, None, fx=STEP, fy=STEP)[:height, :width])


def warp(drawing: Pixels, drawn: Points, target: Points, shape: tuple[int, ...]) -> Pixels:
    """A picture of `shape` in which the mesh `drawn` lies on `target`."""
    xs, ys = cv2.split(origins(drawn, target, shape) - np.float32(0.5))
    return np.asarray(cv2.remap(drawing, xs, ys, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE))
