"""Where each person is in a frame, smoothed. Each value weighs both past and future, so none lags."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from afs_models.geometry.square import Points
from afs_models.latent import Code
from afs_models.video.people import People, Person
from afs_models.video.timeline import CACHED_FRAMES, Appearance, Timeline

# Seconds.
LONGEST_GAP = 0.15  # between two good frames, across which a mesh is interpolated
MESH_SPREAD = 0.05  # the deviation of the Gaussian that smooths a mesh
KEY_REACH = 0.6  # within which the next key is looked for; they are at most 0.45 apart
JITTER = 0.02  # of a face's side. A point that moves further, as a lid in a blink, is not smoothed


@dataclass(frozen=True, repr=False)
class Placed:
    mesh: Points
    others: Sequence[Points]
    keys: tuple[int, int]  # the frames whose renders it lies between
    share: float  # of the way from the first to the second


class Placing:
    def __init__(self, timeline: Timeline, people: People) -> None:
        self.timeline, self.people = timeline, people
        self.faces = lru_cache(CACHED_FRAMES)(self._faces)

    def placed(self, number: int, wanted: Container[Person]) -> dict[Person, Placed]:
        """Those of the `wanted` who can be swapped in a frame."""
        recent = [number, *self.timeline.beyond(number, -1, LONGEST_GAP)]
        near = dict.fromkeys(person for n in recent for person in self.faces(n) if person in wanted)
        return {person: placed for person in near if (placed := self._placed(number, person))}

    def key(self, number: int, person: Person) -> tuple[Code, Points]:
        """The code to render for a key, smoothed with those of the keys beside it, and the key's mesh."""
        face = self.faces(number)[person]
        beside = [self._next_key(number, step, person) for step in (-1, 1)]
        keys = [number, number, *(number if key is None else key for key in beside)]
        assert face.mesh is not None, "a key can be swapped"
        return np.array([self.faces(n)[person].code for n in keys], np.float32).mean(0), face.mesh

    def mean_codes(self) -> dict[Person, Code]:
        totals, counts = dict[Person, Code](), Counter[Person]()
        for number in range(len(self.timeline)):
            for person, face in self.faces(number).items():
                if face.code is not None:
                    totals[person] = totals.get(person, 0) + face.code.astype(np.float32)
                    counts[person] += 1
        return {person: total / np.float32(counts[person]) for person, total in totals.items()}

    def _faces(self, number: int) -> dict[Person, Appearance]:
        """A track that has lost its mesh gives way, if its person is seen clearly elsewhere."""
        faces = sorted(self.timeline[number].faces, key=lambda face: face.mesh is not None)
        return {person: face for face in faces if (person := self.people.of_track.get(face.track))}

    def _placed(self, number: int, person: Person) -> Placed | None:
        if (mesh := self._smoothed(number, person)) is None:
            return None
        others = face.others if (face := self.faces(number).get(person)) else []
        first = next(n for n in range(number, -1, -1) if self._is_key(n, person))  # a track starts with one
        if first == number or (second := self._next_key(number, 1, person)) is None:
            return Placed(mesh, others, (first, first), 0)
        return Placed(mesh, others, (first, second), self._share(number, first, second))

    def _is_key(self, number: int, person: Person) -> bool:
        return bool((face := self.faces(number).get(person)) and face.code is not None)

    def _next_key(self, number: int, step: int, person: Person) -> int | None:
        return next(
            (n for n in self.timeline.beyond(number, step, KEY_REACH) if self._is_key(n, person)), None
        )

    def _share(self, number: int, first: int, last: int) -> float:
        now, start, end = (self.timeline[n].time for n in (number, first, last))
        return (now - start) / (end - start) if end > start else 0

    def _fitted(self, number: int, person: Person) -> Points | None:
        return face.mesh if (face := self.faces(number).get(person)) else None

    def _fitted_near(self, number: int, step: int, seconds: float, person: Person) -> dict[int, Points]:
        """Nearest first."""
        near = self.timeline.beyond(number, step, seconds)
        return {n: mesh for n in near if (mesh := self._fitted(n, person)) is not None}

    def _bridged(self, number: int, person: Person) -> Points | None:
        before, after = (self._fitted_near(number, step, LONGEST_GAP, person) for step in (-1, 1))
        if not (before and after):
            return None
        first, last = max(before), min(after)
        if self.timeline[last].time - self.timeline[first].time > LONGEST_GAP:
            return None
        return before[first] + np.float32(self._share(number, first, last)) * (after[last] - before[first])

    def _smoothed(self, number: int, person: Person) -> Points | None:
        if (own := self._fitted(number, person)) is None:
            return self._bridged(number, person)
        before, after = (self._fitted_near(number, step, 2.5 * MESH_SPREAD, person) for step in (-1, 1))
        near = before | {number: own} | after
        waited = np.array([self.timeline[n].time - self.timeline[number].time for n in near]) / MESH_SPREAD
        return smoothed(own, np.array(list(near.values())), waited)


def smoothed(own: Points, near: Points, waited: Points) -> Points:
    """A bilateral filter over the meshes `near` it in time, which are `waited` deviations away."""
    offsets = near - own
    moved = np.linalg.norm(offsets[..., :2], axis=2) / (JITTER * np.ptp(own[:, 1]))
    weights = np.exp(-0.5 * (moved**2 + waited[:, None] ** 2))[..., None]
    return np.asarray(own + (weights * offsets).sum(0) / weights.sum(0), np.float32)
