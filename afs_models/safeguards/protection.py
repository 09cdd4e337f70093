"""Refuses the faces of people whom an operator has enrolled."""

import hashlib

import numpy as np

from afs_models.errors import ProtectedPersonError
from afs_models.faces.matching import Gallery, matches
from afs_models.latent import EMBEDDING, Code, Embedding

Enrolled = Gallery
MOST_CLEARED = 100_000  # about 10 MB of digests


def refuse_protected(embedding: Embedding | None, enrolled: Enrolled, label: str) -> None:
    if matches(embedding, enrolled):  # without saying who, or the service would identify people
        raise ProtectedPersonError(f"{label}: the face matches a protected person")


class ClearedCodes:
    """Remembers the codes that showed nobody enrolled, so that each is rendered and checked once.

    It holds digests, which are not biometric data, and forgets them when the enrolled people change.
    """

    def __init__(self) -> None:
        self._verdicts = (np.empty((0, EMBEDDING), np.float32), set[bytes]())

    def holds(self, code: Code, enrolled: Enrolled) -> bool:
        return not len(enrolled) or _digest(code) in self._digests(enrolled)

    def add(self, code: Code, enrolled: Enrolled) -> None:
        if len(enrolled):
            self._digests(enrolled).add(_digest(code))

    def _digests(self, enrolled: Enrolled) -> set[bytes]:
        checked_against, digests = self._verdicts  # one value, so that no thread sees half a change
        if len(digests) >= MOST_CLEARED or not np.array_equal(checked_against, enrolled):
            self._verdicts = (enrolled, digests := set[bytes]())
        return digests


def _digest(code: Code) -> bytes:
    return hashlib.sha256(code.tobytes()).digest()
