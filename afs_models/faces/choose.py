"""Which of a photo's faces a caller means."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from afs_models import limits
from afs_models.errors import NoFaceError
from afs_models.faces.detection import SURE
from afs_models.faces.fits import FittedFace
from afs_models.faces.matching import LOOKS_LIKE, distances
from afs_models.geometry.square import Box, Points
from afs_models.latent import Embedding

# A rank by size, a place, the person to look for, or None for the largest.
Choice = int | Box | Embedding | Literal["all"] | None
Embed = Callable[[Sequence[Points]], Sequence[Embedding]]


def choose(choice: Choice, faces: Sequence[FittedFace], embed: Embed) -> list[int]:
    """The ranks of the chosen faces that can be swapped. If none can, the error says why."""
    if not faces:
        raise NoFaceError("no face was found")
    if isinstance(choice, int):
        if not 0 <= choice < len(faces):
            raise NoFaceError(f"there is no face {choice}; its faces are 0 to {len(faces) - 1}")
        return _usable([choice], faces)
    if isinstance(choice, tuple):
        return _usable([_at(choice, faces)], faces)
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


def _at(box: Box, faces: Sequence[FittedFace]) -> int:
    left, top, right, bottom = box
    centre = complex(left + right, top + bottom) / 2
    rank = min(range(len(faces)), key=lambda n: abs(faces[n].detection.centre - centre))
    if abs(faces[rank].detection.centre - centre) > faces[rank].detection.side / 2:
        raise NoFaceError(f"there is no face at {tuple(box)}")
    return rank
