"""Stored faces. Each is one object, so that it is written and deleted whole."""

import hashlib
import logging
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, Field, field_validator

from afs.errors import NotFoundError, RecordError
from afs.storage.records import Record
from afs.storage.store import Store
from afs_models.errors import InvalidInputError
from afs_models.latent import Latent

ID = re.compile(r"[0-9a-f]{32}")
LONGEST_NAME = 200


class FaceRecord(Record):
    id: str
    name: str
    space: str
    latent: bytes = Field(repr=False)  # a latent file
    created: datetime
    expires: AwareDatetime | None

    @field_validator("latent")
    @classmethod
    def _readable(cls, latent: bytes) -> bytes:
        try:
            Latent.from_bytes(latent)
        except InvalidInputError as error:
            raise ValueError(str(error)) from error
        return latent


class Faces:
    def __init__(self, store: Store) -> None:
        self.store = store

    def create(
        self, tenant: str, latent: Latent, name: str, ttl: timedelta | None, request: str
    ) -> FaceRecord:
        """The id follows from `request`, so a retry finds the face and makes no other."""
        if len(name) > LONGEST_NAME or not name.isprintable():
            raise InvalidInputError(f"a face's name is up to {LONGEST_NAME} printable characters")
        if ttl is not None and ttl <= timedelta(0):
            raise InvalidInputError("a face's time to live must be above zero")
        id = hashlib.sha256(f"{tenant}/{request or secrets.token_hex()}".encode()).hexdigest()[:32]
        with suppress(NotFoundError):
            return self.get(tenant, id)
        now = datetime.now(UTC)
        expires = now + ttl if ttl else None
        record = FaceRecord(
            id=id, name=name, space=latent.space, latent=latent.to_bytes(), created=now, expires=expires
        )
        self.store.put(_key(tenant, id), record.dump())
        return record

    def get(self, tenant: str, id: str) -> FaceRecord:
        key = _key(tenant, id)
        with suppress(NotFoundError):
            return self._read(key)
        raise NotFoundError(f"there is no stored face {id}")

    def delete(self, tenant: str, id: str) -> None:
        with suppress(RecordError):
            self.get(tenant, id)
        self.store.delete(_key(tenant, id))

    def page(self, tenant: str, size: int, after: str) -> tuple[list[FaceRecord], str]:
        """Faces in the order of their ids, and the token of the next page. Unreadable ones are logged."""
        if after and not ID.fullmatch(after):
            raise InvalidInputError("the page token is not one that AFS gave")
        records: list[FaceRecord] = []
        for key in self.store.keys(f"faces/{tenant}", after and _key(tenant, after)):
            if len(records) == size:
                return records, records[-1].id
            try:
                record = self._read(key)
            except NotFoundError:
                continue
            except RecordError as error:
                logging.getLogger("afs").warning("left out of the list: %s", error)
                continue
            if key == f"faces/{tenant}/{record.id}.json":  # and not a stray copy
                records.append(record)
        return records, ""

    def purge(self) -> int:
        """Delete every tenant's expired faces, and say how many."""
        expired = 0
        for key in self.store.keys("faces"):
            try:
                self._read(key)
            except NotFoundError:
                expired += 1
            except RecordError:
                continue
        return expired

    def _read(self, key: str) -> FaceRecord:
        record = FaceRecord.parse(self.store.get(key), key)
        if record.expires and record.expires <= datetime.now(UTC):
            self.store.delete(key)
            raise NotFoundError("the face has expired")
        return record


def _key(tenant: str, id: str) -> str:
    if not ID.fullmatch(id):
        raise InvalidInputError("a stored face's id is 32 hexadecimal digits")
    return f"faces/{tenant}/{id}.json"
