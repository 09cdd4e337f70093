"""Which of a photo's faces a caller means."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from afs_models import limits
from afs_models.errors import NoFaceError
from afs_models.faces.matching import LOOKS_LIKE, distances
from afs_models.latent import Embedding

Choice = int | Literal["all"] | Embedding | None  # a rank by size, the person to look for, or the largest


def choose(choice: Choice, count: int, embeddings: Callable[[], Sequence[Embedding]]) -> list[int]:
    """Ranks by size, among `count` faces. Their `embeddings` are computed only to find a person."""
    if choice is None:
        return [0]
    if isinstance(choice, int):
        if not 0 <= choice < count:
            raise NoFaceError(f"there is no face {choice}; its faces are 0 to {count - 1}")
        return [choice]
    limits.at_most(count, limits.FACES, "faces")
    if isinstance(choice, np.ndarray):
        apart = distances(choice, np.array(embeddings()))
        if apart.min() > LOOKS_LIKE:
            raise NoFaceError("no face looks like the reference")
        return [int(apart.argmin())]
    return list(range(count))
