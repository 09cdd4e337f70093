"""Who is in a video: which faces form a track, which tracks are one person's, and whom a caller means."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from afs_models.errors import NoFaceError
from afs_models.faces.matching import LOOKS_LIKE, SAME_PERSON, distances, matches
from afs_models.latent import EMBEDDING, Embedding
from afs_models.safeguards.protection import Enrolled
from afs_models.video.jobs import TrackedFace

Who = int | Embedding | Literal["all"] | None  # a rank by time on screen, their looks, or the most seen
NEXT_FRAME = 0.4  # the distance within which a face's embedding stays from one frame to the next
ONE_PERSON = (SAME_PERSON + LOOKS_LIKE) / 2  # between two tracks, whose means are surer than one photo


@dataclass(eq=False, repr=False)
class Track:
    """One face, for as long as it is followed."""

    embedding: Embedding = field(default_factory=lambda: np.zeros(EMBEDDING, np.float32))  # the mean
    recognised: int = 0  # times
    frames: int = 0  # in which it can be swapped
    protected: bool = False
    beside: set[int] = field(default_factory=set)  # tracks seen at the same time, and so of other people


@dataclass(frozen=True, eq=False, repr=False)
class Person:
    tracks: list[Track]

    @property
    def embedding(self) -> Embedding:
        embeddings, weights = zip(*((track.embedding, track.frames) for track in self.tracks), strict=True)
        return np.asarray(np.average(embeddings, 0, weights), np.float32)

    @property
    def protected(self) -> bool:
        return any(track.protected for track in self.tracks)


class Linker:
    """Numbers the tracks. One ends where its face proves to be another's, so that none passes to someone else."""

    def __init__(self, protected: Enrolled) -> None:
        self.protected = protected
        self.tracks: list[Track] = []
        self._before: list[tuple[TrackedFace, int]] = []  # the last frame's faces, and their tracks

    def link(self, faces: Sequence[TrackedFace], cut: bool) -> list[int]:
        """The tracks of the next frame's faces."""
        self._before = [(face, self._track_of(face, cut)) for face in faces]
        clear = {number: face for face, number in self._before if face.embedding is not None}
        for number, face in clear.items():
            track = self.tracks[number]
            track.frames += 1
            track.beside |= clear.keys() - {number}
            if face.code is not None and face.embedding is not None:
                track.recognised += 1
                track.embedding += (face.embedding - track.embedding) / track.recognised
                track.protected |= matches(face.embedding, self.protected)
        return [number for _, number in self._before]

    def _track_of(self, face: TrackedFace, cut: bool) -> int:
        if face.previous is not None:
            then, number = self._before[face.previous]
            if _continues(face, then, self.tracks[number], cut):
                return number
        self.tracks.append(Track())
        return len(self.tracks) - 1


def _continues(face: TrackedFace, then: TrackedFace, track: Track, cut: bool) -> bool:
    if face.embedding is None or not track.recognised:
        return True
    now = face.embedding[None]
    return matches(then.embedding, now, NEXT_FRAME) or (not cut and matches(track.embedding, now, LOOKS_LIKE))


class People:
    """Each is founded by a long track that is like no longer one. The others join the founder most like them."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        clear = sorted((n for n, track in enumerate(tracks) if track.frames), key=lambda n: -tracks[n].frames)
        founders: list[int] = []
        for number in clear:
            if not self._alike(number, founders):
                founders.append(number)
        founder_of = {number: number for number in founders}
        pairs = [pair for number in clear for pair in self._alike(number, founders)]
        for _, number, founder in sorted(pairs):
            if all(founder_of.get(other) != founder for other in tracks[number].beside):
                founder_of.setdefault(number, founder)

        people: dict[int, Person] = {}
        self.of_track = {n: people.setdefault(founder_of.get(n, n), Person([])) for n in clear}
        for number, person in self.of_track.items():
            person.tracks.append(tracks[number])
        self.everyone = sorted(people.values(), key=lambda person: -sum(t.frames for t in person.tracks))

    def chosen(self, who: Who) -> list[Person]:
        if not self.everyone:
            raise NoFaceError("no face was found that can be swapped")
        if isinstance(who, str):
            return self.everyone
        if isinstance(who, np.ndarray):
            if not (found := nearest(who, self.everyone, LOOKS_LIKE)):
                raise NoFaceError("nobody looks like the reference")
            return [found]
        if not 0 <= (who or 0) < len(self.everyone):
            raise NoFaceError(f"there is no person {who}; its people are 0 to {len(self.everyone) - 1}")
        return [self.everyone[who or 0]]

    def _alike(self, number: int, others: list[int]) -> list[tuple[float, int, int]]:
        """The distance and both numbers, for each of the `others` that may be of the same person."""
        track, gallery = self.tracks[number], np.array([self.tracks[n].embedding for n in others])
        apart = zip(distances(track.embedding, gallery.reshape(-1, EMBEDDING)).tolist(), others, strict=True)
        return [
            (distance, number, n) for distance, n in apart if distance < ONE_PERSON and n not in track.beside
        ]


def nearest(embedding: Embedding, people: Sequence[Person], within: float) -> Person | None:
    apart = distances(embedding, np.array([person.embedding for person in people])) if people else [np.inf]
    return people[int(np.argmin(apart))] if np.min(apart) < within else None
