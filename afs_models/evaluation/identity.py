"""Whom swaps look like, from unit embeddings."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from afs_models.latent import Embedding

Key = TypeVar("Key")


def similarity(these: Sequence[Embedding], those: Sequence[Embedding]) -> float:
    return float(np.mean(np.sum(np.multiply(these, those), 1)))


def nearest(embedding: Embedding, gallery: Mapping[Key, Embedding]) -> Key:
    return max(gallery, key=lambda key: float(gallery[key] @ embedding))
