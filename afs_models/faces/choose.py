"""Which of a photo's faces a caller means."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from afs_models import limits
from afs_models.errors import InvalidInputError, NoFaceError
from afs_models.faces.detection import SURE, Detection
from afs_models.faces.fits import FittedFace
from afs_models.faces.matching import LOOKS_LIKE, distances
from afs_models.geometry.square import Box, Points
from afs_models.latent import Embedding

Place = int | Box | complex  # a rank by size, a box or a point
OneFace = Place | Embedding  # or the person to look for
Choice = OneFace | list[OneFace] | Literal["all"] | None  # None is the largest
POINT_REACH = 0.65  # in sides of a face, from its centre: as far as its ears and the roots of its hair
Embed = Callable[[Sequence[Points]], Sequence[Embedding]]


def choose(choice: Choice, faces: Sequence[FittedFace], embed: Embed) -> list[int]:
    """The ranks of the chosen faces that can be swapped. If none can, the error says why."""
    if not faces:
        raise NoFaceError("no face was found")
    if isinstance(choice, list):
        return _distinct([choose(one, faces, embed)[0] for one in choice])
    if isinstance(choice, int):
        if not 0 <= choice < len(faces):
            raise NoFaceError(f"there is no face {choice}; its faces are 0 to {len(faces) - 1}")
        return _usable([choice], faces)
    if isinstance(choice, tuple | complex):
        return _usable([_at(choice, [face.detection for face in faces])], faces)
    # A doubtful detection to which no mesh fits is not what a caller means by a face.
    real = [n for n, face in enumerate(faces) if not face.problem or face.detection.score >= SURE]
    if not real:
        raise NoFaceError("no face was found that is clear enough")
    if choice is None:
        return _usable(real[:1], faces)
    ranks = _usable(real, faces)
    limits.at_most(len(ranks), limits.FACES, "faces")
    if isinstance(choice, str):
        return ranks
    apart = distances(choice, np.array(embed([faces[n].mesh for n in ranks])))
    if apart.min() > LOOKS_LIKE:
        raise NoFaceError("no face looks like the reference")
    return [ranks[int(apart.argmin())]]


def _usable(ranks: list[int], faces: Sequence[FittedFace]) -> list[int]:
    usable = [n for n in ranks if not faces[n].problem]
    if not usable and (problem := faces[ranks[0]].problem):
        raise problem.about(ranks[0] if len(faces) > 1 else None)
    return usable


def _distinct(ranks: list[int]) -> list[int]:
    for n, rank in enumerate(ranks):
        if rank in ranks[:n]:
            raise InvalidInputError(f"sources {ranks.index(rank) + 1} and {n + 1} are both for face {rank}")
    return ranks


def _at(place: Box | complex, faces: Sequence[Detection]) -> int:
    fits = [_overlap(place, face) if isinstance(place, tuple) else _nearness(place, face) for face in faces]
    if not max(fits) > 0:
        where = tuple(place) if isinstance(place, tuple) else f"({place.real:g}, {place.imag:g})"
        raise NoFaceError(f"there is no face at {where}")
    return int(np.argmax(fits))


def _nearness(point: complex, face: Detection) -> float:
    return POINT_REACH - abs(point - face.centre) / face.side


def _overlap(box: Box, face: Detection) -> float:
    """Intersection over union, or 0 unless one of the two holds the other's centre."""
    given, own = np.reshape(box, (2, 2)), np.array([face.corners.min(0), face.corners.max(0)])
    if not any(((a[0] <= b.mean(0)) & (b.mean(0) <= a[1])).all() for a, b in ((given, own), (own, given))):
        return 0
    shared = (np.minimum(given[1], own[1]) - np.maximum(given[0], own[0])).clip(0).prod()
    return float(shared / (np.ptp(given, axis=0).prod() + np.ptp(own, axis=0).prod() - shared))
