"""Whom swaps look like, from unit embeddings."""

from collections.abc import Mapping
from typing import TypeVar

from afs_models.latent import Embedding

Key = TypeVar("Key")


def nearest(embedding: Embedding, gallery: Mapping[Key, Embedding]) -> Key:
    return max(gallery, key=lambda key: float(gallery[key] @ embedding))
