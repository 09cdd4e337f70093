"""Judges a disguise in one frame, by the two networks that judge a photo's."""

from dataclasses import dataclass

import numpy as np

from afs_models.faces.matching import matches
from afs_models.operations.anonymize import (
    DISGUISED,
    LAST_CHANCE,
    LEAST_REPLACED,
    MOST_RESEMBLANCE,
    SMALLEST_FACE,
)
from afs_models.operations.outcomes import fault
from afs_models.safeguards.protection import Enrolled
from afs_models.video.jobs import PastedFace
from afs_models.video.people import People
from afs_models.video.timeline import Appearance

MOST_FRAME_RESEMBLANCE = MOST_RESEMBLANCE + LAST_CHANCE  # as for a photo's last try


@dataclass(frozen=True)
class Verdict:
    replaced: bool  # wholly and soundly
    recognised: bool  # as its owner, or as someone protected
    resemblance: float  # to the face that was there


@dataclass(frozen=True, repr=False)
class FrameCheck:
    people: People
    protected: Enrolled

    def __call__(self, pasted: PastedFace, face: Appearance) -> Verdict:
        scores = pasted.scores
        assert scores and scores.pasting and scores.pasting.resemblance is not None, "both networks score it"
        usual, seen = self.people.tracks[face.track].embedding, scores.latent.embedding
        real = np.array([usual] if face.embedding is None else [usual, face.embedding])
        named = matches(seen, real, DISGUISED) or matches(seen, self.protected)
        return Verdict(
            replaced=is_large_enough(face) and not fault(scores, LEAST_REPLACED),
            recognised=named or scores.pasting.resemblance > MOST_FRAME_RESEMBLANCE,
            resemblance=scores.pasting.resemblance,
        )


def is_large_enough(face: Appearance) -> bool:
    return face.detection.side >= SMALLEST_FACE
