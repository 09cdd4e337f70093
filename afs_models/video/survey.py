"""The first pass: screens a video, finds its cuts, and follows who is where in each frame."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.faces.detection import Detection
from afs_models.faces.fits import FittedFace
from afs_models.faces.matching import LOOKS_LIKE, SAME_PERSON, distances, matches
from afs_models.faces.neighbours import neighbours
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points
from afs_models.latent import Embedding
from afs_models.media.video_frame import ShownFrame
from afs_models.safeguards.protection import Enrolled
from afs_models.stages.encoding import FaceToEncode
from afs_models.stages.inversion import Inversion

# Seconds between the slower steps.
SCREEN_INTERVAL = 0.4  # which is twice a second at any rate from ten frames
SEARCH_INTERVAL = 0.5  # for faces that a glance cannot see
ENCODE_INTERVAL = 0.2
CUT = 8.0  # the mean change of a thumbnail, in levels. Talking and gesturing stay under 4
NEXT_FRAME = 0.4  # the distance within which a face's embedding stays from one frame to the next


@dataclass(eq=False, repr=False)
class Person:
    total: Embedding  # of their embeddings
    frames: int = 1
    protected: bool = False

    @property
    def embedding(self) -> Embedding:
        return self.total / np.float32(self.frames)


@dataclass(eq=False, repr=False)
class Appearance:
    """A face in one frame. It has a `mesh` only if it can be swapped."""

    detection: Detection
    mesh: Points | None
    others: list[Points]
    person: Person | None = None
    embedding: Embedding | None = None
    code: NDArray[np.float16] | None = None  # now and then
    first: bool = True  # of a track
    last: bool = True


@dataclass(frozen=True, repr=False)
class Moment:
    time: float
    shot: int
    faces: list[Appearance]


@dataclass(repr=False)
class Survey:
    inversion: Inversion
    protected: Enrolled
    threshold: float
    thorough: bool  # search for small and turned faces throughout, and not only at cuts
    moments: list[Moment] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    _thumbnail: Pixels | None = None
    _done: dict[object, float] = field(default_factory=dict)  # when each slower step last ran

    def watch(self, frames: Iterable[ShownFrame]) -> None:
        for frame in frames:
            self._add(frame.pixels, frame.time)
        self.people.sort(key=lambda person: -person.frames)

    def _add(self, pixels: Pixels, time: float) -> None:
        cut = self._is_cut(pixels)
        if cut:
            self._done.clear()
        before = [] if cut else self.moments[-1].faces
        search = (cut or self.thorough) and self._is_due("search", SEARCH_INTERVAL, time)
        found = self.inversion.finder.follow(pixels, [f.detection for f in before], search, self.threshold)
        if self._is_due("screen", SCREEN_INTERVAL, time):
            self.inversion.screen.check(pixels, [face.detection for face in found])
        faces: list[Appearance] = []
        for face in found:
            faces.append(self._appearance(pixels, face, found, before, {f.person for f in faces}))
            self._encode_if_due(pixels, faces[-1], time)
        self.moments.append(Moment(time, self.moments[-1].shot + cut if self.moments else 0, faces))

    def _is_cut(self, pixels: Pixels) -> bool:
        before, self._thumbnail = (
            self._thumbnail,
            np.asarray(cv2.resize(pixels[::4, ::4], (32, 32), interpolation=cv2.INTER_AREA)),
        )
        return before is None or bool(cv2.absdiff(before, self._thumbnail).mean() > CUT)

    def _is_due(self, step: object, interval: float, time: float) -> bool:
        if due := time - self._done.get(step, -np.inf) >= interval:
            self._done[step] = time
        return due

    def _appearance(
        self,
        pixels: Pixels,
        face: FittedFace,
        found: list[FittedFace],
        before: list[Appearance],
        taken: set[Person | None],
    ) -> Appearance:
        now = Appearance(face.detection, None if face.problem else face.mesh, neighbours(face, found))
        previous = min(before, key=lambda f: abs(f.detection.centre - face.detection.centre), default=None)
        if previous and abs(previous.detection.centre - face.detection.centre) < face.detection.side / 3:
            now.first = previous.last = False
            now.person = previous.person if previous.person not in taken else None
        if not face.problem:
            [now.embedding] = self.inversion.recogniser.embed(pixels, [face.mesh])
            now.person = self._person(now.embedding, previous if now.person else None, taken)
            now.person.protected |= matches(now.embedding, self.protected)
        return now

    def _person(self, embedding: Embedding, previous: Appearance | None, taken: set[Person | None]) -> Person:
        """By looks in every frame, and not by place alone, so that a track cannot pass to someone else."""
        free = [person for person in self.people if person not in taken]
        apart = distances(embedding, np.array([p.embedding for p in free])) if free else np.array([np.inf])
        followed = previous.person if previous else None
        if followed and previous and apart.min() >= SAME_PERSON and _continues(embedding, previous, followed):
            person = followed
        elif apart.min() < LOOKS_LIKE:
            person = free[int(apart.argmin())]
        else:
            self.people.append(Person(embedding))
            return self.people[-1]
        person.total, person.frames = person.total + embedding, person.frames + 1
        return person

    def _encode_if_due(self, pixels: Pixels, face: Appearance, time: float) -> None:
        if (
            face.mesh is not None
            and face.embedding is not None
            and self._is_due(face.person, ENCODE_INTERVAL, time)
        ):
            [code] = self.inversion.encoding(
                [FaceToEncode(pixels, ffhq_square(face.mesh), face.mesh, face.embedding)]
            )
            face.code = code.astype(np.float16)


def _continues(embedding: Embedding, previous: Appearance, person: Person) -> bool:
    return matches(embedding, person.embedding[None], LOOKS_LIKE) or matches(
        previous.embedding, embedding[None], NEXT_FRAME
    )
