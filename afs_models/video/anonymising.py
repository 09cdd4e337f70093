"""What becomes of each frame when anonymising: a face is hidden unless it is kept, or surely replaced."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from afs_models.faces.detection import Detection
from afs_models.faces.matching import LOOKS_LIKE, matches
from afs_models.latent import Embedding
from afs_models.media.video_frame import ShownFrame
from afs_models.operations.anonymize import Policy
from afs_models.safeguards.hiding import Shape, hide
from afs_models.video.drafts import Draft
from afs_models.video.jobs import PastedFace
from afs_models.video.people import Person
from afs_models.video.placing import Placing
from afs_models.video.steadying import Steadier
from afs_models.video.survey import THOROUGH_SEARCH_INTERVAL
from afs_models.video.timeline import Appearance
from afs_models.video.verdicts import FrameCheck

# Seconds before and after a track, as a face may wait so long to be found.
HIDDEN_BEYOND = THOROUGH_SEARCH_INTERVAL
HOLD = 1.0  # seconds that a face stays hidden after its disguise fails, so that one near a limit does not flicker


@dataclass(frozen=True, repr=False)
class Anonymising:
    placing: Placing
    policy: Policy
    kept: Mapping[Person, Embedding]  # with their looks in the photo that the caller gave
    check: FrameCheck
    _steadier: Steadier = field(default_factory=Steadier)
    _hidden_until: dict[Person, float] = field(default_factory=dict)

    def __call__(self, drafts: Iterable[Draft]) -> Iterator[tuple[ShownFrame, bool]]:
        """Each finished frame, and whether a face in it is hidden."""
        return map(self._finished, drafts)

    def _finished(self, draft: Draft) -> tuple[ShownFrame, bool]:
        frame, shown, changes = draft.frame, [], []
        for person, face in self.placing.faces(frame.number).items():
            if person in self.kept and self._is_kept(face, self.kept[person]):
                shown.append(face)
            elif (pasted := draft.faces.get(person)) and self._is_disguised(person, pasted, face, frame.time):
                changes.append((self._steadier.steadied(frame, person, pasted), pasted.corner))
                shown.append(face)
        for change, corner in changes:
            frame.add(change, corner)
        tracks = {face.track for face in shown}
        hidden = [f.detection for f in self.placing.timeline[frame.number].faces if f.track not in tracks]
        hidden += self._just_before_or_after(frame.number)
        if shapes := [*map(Shape.over_face, hidden), *map(Shape.over_box, self.policy.boxes)]:
            self._hide(frame, shapes)
        return frame, bool(hidden)

    def _is_kept(self, face: Appearance, wanted: Embedding) -> bool:
        """The track and the frame must each match by themselves, lest a lookalike be shown."""
        track = self.placing.people.tracks[face.track]
        return matches(track.embedding, wanted[None]) and matches(face.embedding, wanted[None], LOOKS_LIKE)

    def _is_disguised(self, person: Person, pasted: PastedFace, face: Appearance, time: float) -> bool:
        verdict = self.check(pasted, face)
        if verdict.recognised or not verdict.replaced:
            self._hidden_until[person] = time + HOLD
        return time >= self._hidden_until.get(person, time)

    def _just_before_or_after(self, number: int) -> list[Detection]:
        """Where a track is about to start or has just ended, and no face is detected now."""
        timeline = self.placing.timeline
        known = [face.detection for face in timeline[number].faces]
        count = len(known)
        for step in (-1, 1):
            for other in timeline.beyond(number, step, HIDDEN_BEYOND):
                continuing = {face.track for face in timeline[other - step].faces}
                for place in (f.detection for f in timeline[other].faces if f.track not in continuing):
                    if all(abs(place.centre - face.centre) > place.side / 3 for face in known):
                        known.append(place)
        return known[count:]

    def _hide(self, frame: ShownFrame, shapes: list[Shape]) -> None:
        pixels = frame.pixels.copy()
        matte = np.zeros(pixels.shape[:2], np.uint8)
        for shape in shapes:
            hide(pixels, matte, shape, self.policy.hiding)
        x, y, width, height = cv2.boundingRect(matte)
        region = np.s_[y : y + height, x : x + width]
        frame.cover(pixels[region], matte[region] > 0, (x, y))
