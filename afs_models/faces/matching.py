"""Whether two embeddings are of one person. Needs no torch."""

import numpy as np
from numpy.typing import NDArray

from afs_models.latent import Embedding

Gallery = NDArray[np.float32]  # (embeddings, 128)

# Distances between two embeddings.
LOOKS_LIKE = 0.6  # dlib's own threshold
SAME_PERSON = 0.5  # stricter, which confuses fewer people and misses more


def distances(embedding: Embedding, gallery: Gallery) -> NDArray[np.float32]:
    """By one matrix product. It is einsum's, as BLAS's threads would spin on the cores that torch needs."""
    products = np.einsum("nd,d->n", gallery, embedding)
    squares = np.einsum("nd,nd->n", gallery, gallery) - 2 * products + np.square(embedding).sum()
    return np.sqrt(squares.clip(0))


def matches(embedding: Embedding | None, gallery: Gallery, within: float = SAME_PERSON) -> bool:
    return embedding is not None and bool((distances(embedding, gallery) < within).any())
