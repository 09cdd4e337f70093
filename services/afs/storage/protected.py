"""The people whom an operator has enrolled, for all tenants."""

import shlex
import time
import uuid
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from afs.errors import DamagedRecordError, NotFoundError, RecordError, StoreUnavailableError
from afs.storage.folder import FolderStore
from afs.storage.records import Record
from afs.storage.store import Store
from afs_models.latent import EMBEDDING, LARGEST, RECOGNISER_NAME, Embedding
from afs_models.packs.manifest import checked_name
from afs_models.safeguards.protection import Enrolled

Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]  # a NaN would match nobody
STAMP = "protected.stamp"  # outside `protected/`, where 0.1.0 would take it for a record
LONG_LIST = 100  # records; to list 1,000 in MinIO costs an eighth of a swap, and in a folder next to nothing
RELIST_SECONDS = 2  # as at a gateway


class PersonRecord(Record):
    recogniser: str = "dlib-resnet-v1"  # behind every record that names none
    embeddings: list[Annotated[list[Value], Field(min_length=EMBEDDING, max_length=EMBEDDING)]] = Field(
        repr=False
    )


class _Listing(NamedTuple):
    stamp: bytes | None
    expires: float
    people: Enrolled


class ProtectedPeople:
    """Keep one, as it reads a record again only when that has changed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._records: dict[tuple[str, Hashable], Enrolled] = {}  # by key and version
        self._in_bucket = not isinstance(store, FolderStore)
        self._last: _Listing | None = None

    def add(self, name: str, embeddings: Sequence[Embedding]) -> None:
        """Adds to what is already known of `name`, or replaces that if it is damaged."""
        key, known = f"protected/{checked_name(name, 'a protected name')}.json", []
        with suppress(NotFoundError, DamagedRecordError):
            known = self._read(key).tolist()
        rows = known + [embedding.tolist() for embedding in embeddings]
        self.store.put(key, PersonRecord(recogniser=RECOGNISER_NAME, embeddings=rows).dump())
        self._renew_stamp()

    def remove(self, name: str) -> None:
        """`name` is one of `names()`, or the name of its file."""
        keys = list(self.store.keys("protected"))
        for key in (f"protected/{name}.json", f"protected/{name}"):
            if key in keys:
                self.store.delete(key)
                return self._renew_stamp()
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

    def for_call(self) -> Enrolled:
        """`enrolled()` for one who asks before each call. Of a long list in a bucket, it reads only the stamp.

        What `add` and `remove` do shows at once, and a change by hand within `RELIST_SECONDS`.
        """
        if not self._in_bucket or len(self._records) < LONG_LIST:
            return self.enrolled()
        # The stamp is read first, so that a change during the listing brings another listing.
        now, stamp, last = time.monotonic(), self._stamp(), self._last
        if not (last and stamp is not None and stamp == last.stamp and now < last.expires):
            self._last = None  # in case the listing fails
            self._last = last = _Listing(stamp, now + RELIST_SECONDS, self.enrolled())
        return last.people

    def _stamp(self) -> bytes | None:
        """None if there is no telling, as with keys that may read only the records."""
        try:
            return self.store.get(STAMP)
        except NotFoundError:
            return b""
        except StoreUnavailableError:
            return None

    def _renew_stamp(self) -> None:
        if self._in_bucket:
            try:
                self.store.put(STAMP, uuid.uuid4().bytes)
            except StoreUnavailableError:  # the change is made, so wait until every reader lists again
                time.sleep(RELIST_SECONDS)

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
