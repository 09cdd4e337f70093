"""Refuses the faces of people whom an operator has enrolled."""

import numpy as np
from numpy.typing import NDArray

from afs_models.errors import ProtectedPersonError
from afs_models.latent import Embedding

# Distances between two embeddings.
SAME_PERSON = 0.5
LOOKS_LIKE = 0.6  # dlib's own threshold, which misses fewer and confuses more
DISGUISED = 0.66  # with room for a recogniser that crops the face otherwise

Enrolled = NDArray[np.float32]  # (embeddings, 128)


def matches(embedding: Embedding | None, enrolled: Enrolled, within: float = SAME_PERSON) -> bool:
    if embedding is None:
        return False
    return bool((np.linalg.norm(enrolled - embedding, axis=1) < within).any())


def refuse_protected(embedding: Embedding | None, enrolled: Enrolled, label: str) -> None:
    if matches(embedding, enrolled):  # without saying who, or the service would identify people
        raise ProtectedPersonError(f"{label}: the face matches a protected person")
