"""The order of a photo's faces, which must not change when the photo is saved again or a face is swapped."""

from collections.abc import Callable, Sequence

import numpy as np

from afs_models.faces.fits import FittedFace

# Ratios of two faces' sides. Saving again moves a side by under 1%, and a swap by up to 3%.
PLAINLY_LARGER = 1.08  # than the next in size
WIDEST_TIE = 1.25  # or in a crowd, small steps would tie the largest face with the smallest
NEXT_ROW = 0.75  # in sides of a face, from one centre down to the next


def ranked(faces: Sequence[FittedFace]) -> list[FittedFace]:
    """Largest first. Faces of nearly one size go in reading order: by rows, and in each from the left."""
    order = []
    for tied in _runs(faces, lambda face: -np.log(face.side), np.log(PLAINLY_LARGER), np.log(WIDEST_TIE)):
        side = float(np.mean([face.side for face in tied]))
        for row in _runs(tied, lambda face: face.detection.centre.imag, NEXT_ROW * side):
            order += sorted(row, key=lambda face: face.detection.centre.real)
    return order


def _runs(
    faces: Sequence[FittedFace], key: Callable[[FittedFace], float], gap: float, span: float = np.inf
) -> list[list[FittedFace]]:
    """Sorted by `key`, and cut at the widest gaps until none is over `gap` and no run is over `span`."""
    faces = sorted(faces, key=key)
    gaps = np.diff([key(face) for face in faces])
    if gaps.max(initial=0) <= gap and gaps.sum() <= span:
        return [faces] if faces else []
    cut = int(gaps.argmax()) + 1
    return _runs(faces[:cut], key, gap, span) + _runs(faces[cut:], key, gap, span)
