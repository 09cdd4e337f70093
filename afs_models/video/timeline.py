"""What the first pass saw in each frame, kept out of memory for the second."""

import os
import pickle
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO

import numpy as np
from numpy.typing import NDArray

from afs_models.faces.detection import Detection
from afs_models.geometry.square import Points
from afs_models.latent import Embedding

CACHED_FRAMES = 256  # the second pass reads half a second to either side of its frame


@dataclass(frozen=True, eq=False, repr=False)
class Appearance:
    """A face in one frame. It has a `mesh` and an `embedding` only if it can be swapped."""

    track: int  # the same for as long as the face is followed and is one person's
    detection: Detection
    mesh: Points | None
    others: list[Points]
    embedding: Embedding | None  # the track's latest
    code: NDArray[np.float16] | None  # in a key


@dataclass(frozen=True, repr=False)
class Moment:
    time: float
    shot: int
    faces: list[Appearance]


class Timeline:
    """`file` holds no pixels, but meshes and codes, so it should be one without a name."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q")
        self._cached = lru_cache(CACHED_FRAMES)(self._read)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, number: int) -> Moment:
        return self._cached(number)

    def append(self, moment: Moment) -> None:
        self._offsets.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(moment, self._file)

    def beyond(self, number: int, step: int, seconds: float) -> Iterator[int]:
        """The frames after `number`, or with a `step` of -1 before it, in its shot and within `seconds`."""
        now = self[number]
        for other in range(number + step, len(self) if step > 0 else -1, step):
            if self[other].shot != now.shot or abs(self[other].time - now.time) > seconds:
                return
            yield other

    def _read(self, number: int) -> Moment:
        self._file.seek(self._offsets[number])
        return pickle.load(self._file)
