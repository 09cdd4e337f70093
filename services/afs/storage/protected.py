"""The people whom an operator has enrolled, for all tenants."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from pydantic import Field, conlist

from afs.errors import NotFoundError
from afs.storage.records import Record
from afs.storage.store import Store
from afs_models.latent import EMBEDDING, Embedding
from afs_models.packs.manifest import checked_name
from afs_models.safeguards.protection import Enrolled


class PersonRecord(Record):
    embeddings: list[conlist(float, min_length=EMBEDDING, max_length=EMBEDDING)] = Field(repr=False)  # type: ignore[valid-type]


class ProtectedPeople:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, name: str, embeddings: Sequence[Embedding]) -> None:
        """Adds to what is already known of `name`."""
        known = []
        with suppress(NotFoundError):
            known = self._read(name)
        self.store.put(_key(name), PersonRecord(embeddings=known + [e.tolist() for e in embeddings]).dump())

    def remove(self, name: str) -> None:
        if name not in self.names():
            raise NotFoundError(f"nobody is enrolled as {name}")
        self.store.delete(_key(name))

    def names(self) -> list[str]:
        return [key.removeprefix("protected/").removesuffix(".json") for key in self.store.keys("protected")]

    def enrolled(self) -> Enrolled:
        rows = []
        for name in self.names():
            with suppress(NotFoundError):  # removed since the listing
                rows += self._read(name)
        return np.array(rows, np.float32).reshape(-1, EMBEDDING)

    def _read(self, name: str) -> list[list[float]]:
        return PersonRecord.parse(self.store.get(_key(name)), "a protected person").embeddings


def _key(name: str) -> str:
    return f"protected/{checked_name(name, 'a protected name')}.json"
