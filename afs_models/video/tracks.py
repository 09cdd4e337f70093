"""One person's meshes and codes over time, smoothed. Each value weighs both past and future, so none lags."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from afs_models.geometry.square import Points
from afs_models.latent import Code
from afs_models.video.survey import Appearance, Moment, Person

# Seconds.
LONGEST_GAP = 0.15  # between two good frames, across which a mesh is interpolated
MESH_SPREAD, CODE_SPREAD = 0.05, 0.2  # the deviations of the two Gaussians
FADE = 0.15
JITTER = 0.01  # of a face's side. A point that moves further, as a lid in a blink, is not smoothed
REACH = 4  # frames to either side that smoothing a mesh reads


@dataclass(frozen=True, repr=False)
class Placed:
    mesh: Points
    code: Code
    others: list[Points]
    opacity: float
    face: Appearance | None  # None in a gap where nothing was detected


class Track:
    def __init__(self, person: Person, moments: Sequence[Moment]) -> None:
        self.moments = moments
        self.faces = {n: f for n, moment in enumerate(moments) for f in moment.faces if f.person is person}
        self.meshes = {n: face.mesh for n, face in self.faces.items() if face.mesh is not None}
        self.codes = {n: face.code for n, face in self.faces.items() if face.code is not None}
        self._encoded = list(self.codes)
        self._bridge_gaps()

    @property
    def mean_code(self) -> Code:
        return np.asarray(
            sum(code.astype(np.float32) for code in self.codes.values()) / len(self.codes), np.float32
        )

    def at(self, number: int) -> Placed | None:
        if number not in self.meshes or not self.codes:
            return None
        face = self.faces.get(number)
        return Placed(
            self._mesh(number), self._code(number), face.others if face else [], self._opacity(number), face
        )

    def _apart(self, a: int, b: int) -> float:
        """In seconds, and without end across a cut."""
        first, second = self.moments[a], self.moments[b]
        return abs(first.time - second.time) if first.shot == second.shot else np.inf

    def _bridge_gaps(self) -> None:
        good = list(self.meshes)
        for start, end in pairwise(good):
            if (length := self._apart(start, end)) <= LONGEST_GAP:
                for number in range(start + 1, end):
                    share = np.float32(self._apart(start, number) / (length or 1))
                    self.meshes[number] = (1 - share) * self.meshes[start] + share * self.meshes[end]

    def _mesh(self, number: int) -> Points:
        own = self.meshes[number]
        near = [n for n in range(number - REACH, number + REACH + 1) if n in self.meshes]
        offsets = np.array([self.meshes[n] for n in near]) - own
        moved = np.linalg.norm(offsets[..., :2], axis=2) / (JITTER * np.ptp(own[:, 1]))
        waited = np.array([self._apart(number, n) for n in near])[:, None] / MESH_SPREAD
        weights = np.exp(-0.5 * (moved**2 + waited**2))[..., None]
        return np.asarray(own + (weights * offsets).sum(0) / weights.sum(0), np.float32)

    def _code(self, number: int) -> Code:
        middle = bisect_left(self._encoded, number)
        near = self._encoded[max(middle - 3, 0) : middle + 3]
        spreads = np.minimum([self._apart(number, n) / CODE_SPREAD for n in near], 10)
        weights = np.exp(-0.5 * spreads**2)
        codes = np.array([self.codes[n] for n in near], np.float32)
        return np.asarray(np.einsum("n,nrd->rd", (weights / weights.sum()).astype(np.float32), codes))

    def _opacity(self, number: int) -> float:
        """Falls towards a frame in which the person is seen but cannot be swapped."""
        opacity = 1.0
        for step in (-1, 1):
            other = number + step
            while other in self.meshes and self._apart(number, other) < FADE:
                other += step
            if other in self.faces and other not in self.meshes:
                opacity = min(opacity, self._apart(number, other) / FADE)
        return opacity
