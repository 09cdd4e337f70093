"""The parts of other heads that a swap of one face must leave alone."""

from collections.abc import Sequence

import cv2
import numpy as np

from afs_models.faces.fits import FittedFace
from afs_models.geometry.landmarks import LEFT_EYE, OUTER_LIPS, OVAL, RIGHT_EYE
from afs_models.geometry.square import Points

HEAD_OVER_FACE = 1.25  # an outline grown by this takes in the ears and the nearest hair
OWN_SHARE = 0.85  # of the way to its outline, up to which a face in front is surely itself


def neighbours(face: FittedFace, faces: Sequence[FittedFace]) -> list[Points]:
    """Outlines in the photo. Where it is not clear whose a pixel is, it is the neighbour's."""
    outlines, features = [], _hull(face.mesh[LEFT_EYE + RIGHT_EYE + OUTER_LIPS])
    for other in faces:
        if other is face or not _is_another_head(face, other):
            continue
        head = _head(other)
        # Of two heads that overlap so far, the one in front is the more plainly a face.
        hides_it = face.presence > other.presence and cv2.intersectConvexConvex(head, features)[0] > 0
        outlines.append(_beyond(head, face.mesh[OVAL, :2]) if hides_it else head)
    return outlines


def _is_another_head(face: FittedFace, other: FittedFace) -> bool:
    """Near enough to matter, and not a doubtful detection on the face itself."""
    apart, own, its = abs(face.detection.centre - other.detection.centre), face.detection, other.detection
    return apart < own.side + its.side and not (other.problem and apart < abs(own.across) / 3)


def _head(face: FittedFace) -> Points:
    outline = face.detection.oval if face.problem else face.mesh[OVAL, :2]
    return _hull(outline.mean(0) + HEAD_OVER_FACE * (outline - outline.mean(0)))


def _beyond(head: Points, oval: Points) -> Points:
    """`head`, cut by a line near the edge of the `oval` that hides part of it."""
    centre = oval.mean(0)
    towards = head.mean(0) - centre
    towards /= np.linalg.norm(towards) + 1e-6
    edge = OWN_SHARE * ((oval - centre) @ towards).max()
    return np.asarray(head + (edge - (head - centre) @ towards).clip(0)[:, None] * towards, np.float32)


def _hull(points: Points) -> Points:
    return np.asarray(cv2.convexHull(np.ascontiguousarray(points[:, :2], np.float32)), np.float32).reshape(
        -1, 2
    )
