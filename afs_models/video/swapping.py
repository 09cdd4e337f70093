"""What becomes of each frame when swapping: a face fades out where it cannot be swapped, and in again."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from afs_models.errors import NoFaceError
from afs_models.media.video_frame import ShownFrame
from afs_models.operations.outcomes import fault
from afs_models.safeguards.protection import Enrolled, refuse_protected
from afs_models.video.drafts import Draft
from afs_models.video.people import Person
from afs_models.video.placing import Placing
from afs_models.video.steadying import Steadier

FADE = 0.15  # seconds
MOST_WAITING = 40  # frames, which is a fade at 240 a second, and a bound where a file gives them all one time


@dataclass(frozen=True, repr=False)
class Swapping:
    placing: Placing
    swapped: Collection[Person]
    strength: float
    protected: Enrolled
    _steadier: Steadier = field(default_factory=Steadier)

    def __call__(self, drafts: Iterable[Draft]) -> Iterator[tuple[ShownFrame, bool]]:
        """Each finished frame, and whether a face in it was left as it was."""
        waiting: deque[Draft] = deque()  # for the frames that they may have to fade towards
        missed: dict[int, set[Person]] = {}
        any_swapped = False
        for draft in drafts:
            missed[draft.frame.number] = self._missed(draft)
            any_swapped |= bool(draft.faces.keys() - missed[draft.frame.number])
            waiting.append(draft)
            while draft.frame.time - waiting[0].frame.time >= FADE or len(waiting) > MOST_WAITING:
                yield self._finished(waiting.popleft(), missed)
        if not any_swapped:
            raise NoFaceError("the face is too covered or unclear to swap in any frame")
        for draft in waiting:
            yield self._finished(draft, missed)

    def _missed(self, draft: Draft) -> set[Person]:
        seen = {person for person in self.placing.faces(draft.frame.number) if person in self.swapped}
        missed = seen - draft.faces.keys()
        for person, face in draft.faces.items():
            if face.scores:
                refuse_protected(face.scores.latent.embedding, self.protected, "the result")
                if fault(face.scores):
                    missed.add(person)
        return missed

    def _finished(self, draft: Draft, missed: dict[int, set[Person]]) -> tuple[ShownFrame, bool]:
        frame, timeline = draft.frame, self.placing.timeline
        near = [frame.number, *(n for step in (-1, 1) for n in timeline.beyond(frame.number, step, FADE))]
        changes = {
            person: self._steadier.steadied(frame, person, face) for person, face in draft.faces.items()
        }
        for person, face in draft.faces.items():
            misses = [timeline[n].time for n in near if person in missed.get(n, ())]
            opacity = self.strength * min((abs(time - frame.time) / FADE for time in misses), default=1)
            frame.add(np.float32(opacity) * changes[person], face.corner)
        for number in [n for n in missed if n < min(near)]:
            del missed[number]
        return frame, bool(missed[frame.number])
