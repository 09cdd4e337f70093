"""The people whom an operator has enrolled, for all tenants."""

import shlex
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Annotated

import numpy as np
from pydantic import Field

from afs.errors import DamagedRecordError, NotFoundError, RecordError, StoreUnavailableError
from afs.storage.records import Record
from afs.storage.store import Store
from afs_models.latent import EMBEDDING, LARGEST, RECOGNISER_NAME, Embedding
from afs_models.packs.manifest import checked_name
from afs_models.safeguards.protection import Enrolled

Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]  # a NaN would match nobody


class PersonRecord(Record):
    recogniser: str = "dlib-resnet-v1"  # behind every record that names none
    embeddings: list[Annotated[list[Value], Field(min_length=EMBEDDING, max_length=EMBEDDING)]] = Field(
        repr=False
    )


class ProtectedPeople:
    """Keep one, as it reads a record again only when that has changed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._records: dict[tuple[str, Hashable], Enrolled] = {}  # by key and version

    def add(self, name: str, embeddings: Sequence[Embedding]) -> None:
        """Adds to what is already known of `name`, or replaces that if it is damaged."""
        key, known = f"protected/{checked_name(name, 'a protected name')}.json", []
        with suppress(NotFoundError, DamagedRecordError):
            known = self._read(key).tolist()
        rows = known + [embedding.tolist() for embedding in embeddings]
        self.store.put(key, PersonRecord(recogniser=RECOGNISER_NAME, embeddings=rows).dump())

    def remove(self, name: str) -> None:
        """`name` is one of `names()`, or the name of its file."""
        keys = list(self.store.keys("protected"))
        for key in (f"protected/{name}.json", f"protected/{name}"):
            if key in keys:
                return self.store.delete(key)
        raise NotFoundError(f"nobody is enrolled as {name}")

    def names(self) -> list[str]:
        return [_name(key) for key in self.store.keys("protected")]

    def enrolled(self) -> Enrolled:
        """Everyone's embeddings as they are now. Fails while any record cannot be read.

        To leave that one out would let its person be swapped.
        """
        records, unreadable = {}, []
        for found in self.store.versions("protected"):
            key, _ = found
            try:
                records[found] = self._records[found] if found in self._records else self._read(key)
            except NotFoundError:  # removed since the listing
                continue
            except RecordError as error:
                unreadable.append((key, str(error)))
            except StoreUnavailableError as error:
                unreadable.append((key, f"{key} cannot be read ({error})"))
        self._records = records
        if unreadable:
            raise RecordError(_explanation(unreadable))
        return np.concatenate([np.empty((0, EMBEDDING), np.float32), *records.values()])

    def _read(self, key: str) -> Enrolled:
        record = PersonRecord.parse(self.store.get(key), key)
        if record.recogniser != RECOGNISER_NAME:
            raise RecordError(f"{key} is of another recogniser than {RECOGNISER_NAME}")
        return np.array(record.embeddings, np.float32).reshape(-1, EMBEDDING)


def _name(key: str) -> str:
    return key.removeprefix("protected/").removesuffix(".json")


def _explanation(unreadable: list[tuple[str, str]]) -> str:
    """Names the first alone, since a gRPC status holds a few kilobytes at most."""
    (key, cause), *others = unreadable
    return (
        f"{cause}. Calls are refused until an operator mends it, or runs "
        f"`afs protect remove {shlex.quote(_name(key))}`"
        + (f" ({len(others)} more cannot be read)" if others else "")
    )
