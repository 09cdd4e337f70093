"""Where the points of a real face go when it is reshaped or turned. Needs no torch."""

import cv2
import numpy as np

from afs_models.faces.pose import (
    BROW_TOP,
    CHIN,
    LEFT_SIDE,
    LOWER_LIP,
    RIGHT_SIDE,
    UPPER_LIP,
    lip_gaps,
    pose_of,
)
from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, NOSE, OUTER_LIPS, OVAL, RIGHT_EYE
from afs_models.geometry.square import Points

# Forehead, temples, eye corners and the bridge of the nose, which no expression moves.
SKULL = [10, 151, 9, 67, 297, 54, 284, 127, 356, 234, 454, 33, 133, 362, 263, 168, 6, 197, 195, 116, 345]
CHEEKS_CHIN_AND_NOSE_WINGS = [50, 280, 205, 425, 151, 199, 64, 294]
FEATURES = LEFT_EYE[::2] + RIGHT_EYE[::2] + OUTER_LIPS[::2] + BROWS[::2] + NOSE + CHEEKS_CHIN_AND_NOSE_WINGS
BESIDE_EARS = [127, 234, 93, 356, 454, 323]  # points of the outline
EAR_WIDTH = 0.12  # as seen from the front, in widths of the face
EAR_HIDDEN_AT = 30  # degrees of yaw
EAR_SHOWN = (0.35, 1.3)  # times its width. A warp can narrow the far ear, but cannot put it behind the cheek
# The share of the way to the features' depth at which the outline is taken to lie. It stretches less the
# side of the head that a turn brings into view, of which the photo shows little.
OUTLINE_FORWARD = 0.25


def reshaped(mesh: Points, before: Points, after: Points, keep_mouth: bool) -> Points:
    """`mesh`, changed as one render's is to another's, with the skull held still."""
    goal = mesh + _laid_on(after, mesh) - _laid_on(before, mesh)
    if keep_mouth:  # the lips may still shift, and grow fuller or thinner
        opened = (goal - mesh)[INNER_LIPS] - (goal - mesh)[INNER_LIPS].mean(0)
        goal[INNER_LIPS] -= opened
        goal[OUTER_LIPS] -= opened
    down = (goal[CHIN] - goal[BROW_TOP]) / np.linalg.norm(goal[CHIN] - goal[BROW_TOP])
    # A render's mouth may close by more than the real one is open.
    crossing = lip_gaps(goal).clip(max=0)[:, None] * down / 2
    goal[UPPER_LIP] += crossing
    goal[LOWER_LIP] -= crossing
    return goal


def turned(points: Points, mesh: Points, yaw: float, pitch: float) -> Points:
    """`points` of the head that has `mesh`, turned by so many degrees about the middle between its ears."""
    level = _rotation(2, pose_of(mesh)[2])
    turn = level @ _rotation(1, -yaw) @ _rotation(0, -pitch) @ level.T
    pivot = mesh[[LEFT_SIDE, RIGHT_SIDE]].mean(0)
    return pivot + (points - pivot) @ turn.T


def turn_knots(mesh: Points, yaw: float, pitch: float) -> tuple[Points, Points]:
    """Places in the photo, and where each lands, for a warp that turns the head.

    The far side of the outline goes behind the cheek. So it follows the silhouette, and not its own points.
    """
    shallow = mesh.copy()
    shallow[OVAL, 2] += OUTLINE_FORWARD * (mesh[FEATURES, 2].mean() - mesh[OVAL, 2])
    goal, outline = turned(shallow, mesh, yaw, pitch)[:, :2], mesh[OVAL, :2]
    along = np.roll(outline, -2, 0) - np.roll(outline, 2, 0)
    outwards = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    inset = (mesh[:, :2] @ outwards.T).max(0) - (outline * outwards).sum(1)
    sunk = (goal @ outwards.T).max(0) - (goal[OVAL] * outwards).sum(1)
    goal[OVAL] += (sunk - inset)[:, None] * outwards

    # Each ear hangs on the outline. The near one widens, and the far one narrows.
    sides = np.repeat([-1, 1], len(BESIDE_EARS) // 2)[:, None]
    ears = EAR_WIDTH * sides * (mesh[RIGHT_SIDE] - mesh[LEFT_SIDE])[:2]
    shown = (1 - sides * yaw / EAR_HIDDEN_AT).clip(*EAR_SHOWN)
    start = np.vstack([mesh[OVAL + FEATURES, :2], mesh[BESIDE_EARS, :2] + ears])
    landing = np.vstack([goal[OVAL + FEATURES], goal[BESIDE_EARS] + shown * ears])
    return start.astype(np.float32), landing.astype(np.float32)


def _rotation(axis: int, degrees: float) -> Points:
    return np.asarray(cv2.Rodrigues(np.radians(degrees) * np.eye(3)[axis])[0], np.float32)


def _laid_on(mesh: Points, onto: Points) -> Points:
    """By the scale and rotation that best match their skulls (Kabsch, 1976), about the skull's middle."""
    own, wanted = (points[SKULL] - points[SKULL].mean(0) for points in (mesh, onto))
    left, _, right = np.linalg.svd(own.T @ wanted)
    return (mesh - mesh[SKULL].mean(0)) @ left @ right * (np.linalg.norm(wanted) / np.linalg.norm(own))
