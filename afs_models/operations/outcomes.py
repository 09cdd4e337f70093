"""Judges each pasted face before it is returned, and records what became of every face."""

from dataclasses import dataclass, field

from afs_models.errors import FaceCoveredError, FaceUnclearError
from afs_models.faces.fits import Problem
from afs_models.geometry.square import Box
from afs_models.methods import Action
from afs_models.stages.jobs import DetectedFace, RenderedFace, Synthesised

LEAST_REPLACED = 0.3  # of the inner face. With sunglasses and a biscuit together, half is still replaced
LEAST_PRESENCE = 0.0  # the mesh network's logit: it finds the result more likely a face than not
MOST_DRIFT = 0.03  # in sides of the mesh's square. Good swaps had 0.004, and misplaced renders about 0.08


@dataclass(frozen=True)
class Outcome:
    """A box that the caller gave has no `index` and no `score`."""

    index: int | None
    box: Box
    score: float | None
    action: Action
    reason: str = ""  # stable, for a face that was not swapped although that was asked for

    @classmethod
    def of(cls, face: DetectedFace, action: Action, reason: str = "") -> "Outcome":
        return cls(face.index, face.box, face.detection.score, action, reason)


@dataclass(frozen=True)
class Finished:
    """What an operation returns. Only a result that was pasted into a photo has `outcomes`."""

    result: Synthesised
    outcomes: list[Outcome] = field(default_factory=list)


def fault(face: RenderedFace, least_replaced: float = LEAST_REPLACED) -> Problem | None:
    if face.pasting is None:
        return None
    if face.pasting.replaced < least_replaced:
        return FaceCoveredError
    broken = face.pasting.presence < LEAST_PRESENCE or face.pasting.drift > MOST_DRIFT
    return FaceUnclearError if broken else None
