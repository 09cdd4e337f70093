"""A prefix in an S3 bucket as the input or output of a run."""

import errno
import io
import mimetypes
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from minio.datatypes import Object
from minio.error import S3Error
from pydantic import ValidationError

from afs.batch.places.place import Entry, Place
from afs.settings import S3, Secrets, Settings
from afs.storage.s3 import connect, translated
from afs_models.errors import InvalidInputError


class Bucket(Place):
    def __init__(self, s3: S3, prefix: str) -> None:
        self.s3, self.prefix, self.client = s3, prefix, connect(s3)
        self.address = PurePosixPath("s3:", s3.bucket, prefix.lstrip("/"))

    @classmethod
    def at(cls, path: str, settings: Settings) -> "Bucket":
        """`path` is BUCKET/PREFIX. The service is `AWS_ENDPOINT_URL`, or else that of the store."""
        (bucket, _, prefix), given = path.partition("/"), Secrets()
        fields = settings.s3.model_dump() if settings.s3 else {}
        stated = {"endpoint": given.s3_endpoint, "region": given.s3_region}
        if given.s3_endpoint:
            fields |= {name: value for name, value in stated.items() if value}
        if not fields:
            raise InvalidInputError(f"s3://{path} needs the address of its service in AWS_ENDPOINT_URL")
        try:
            s3 = S3.model_validate(fields | {"bucket": bucket})
        except ValidationError as error:
            raise InvalidInputError(f"s3://{path}: the {error.errors()[0]['loc'][0]} is not valid") from None
        return cls(s3, prefix.removesuffix("/") + "/" if prefix else "")

    def __str__(self) -> str:
        return f"s3://{self.s3.bucket}/{self.prefix}".removesuffix("/")

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the client, so that keys never travel. Each worker has them in its environment."""
        return Bucket, (self.s3, self.prefix)

    @contextmanager
    def _about(self, name: str) -> Iterator[str]:
        """Gives the key, and tells a refusal of this one object from a store that is down."""
        with translated():
            try:
                yield self.prefix + name
            except UnicodeEncodeError as error:
                raise OSError(errno.EILSEQ, "a key must be UTF-8", f"{self}/{name}") from error
            except S3Error as error:
                number = errno.ENOENT if error.code == "NoSuchKey" else errno.EIO
                raise OSError(number, f"the store answered {error.code}", f"{self}/{name}") from error

    def entries(self) -> Iterator[Entry]:
        with self._about("") as prefix:
            for found in self.client.list_objects(self.s3.bucket, prefix, recursive=True):
                if found.size or not found.is_dir:  # consoles make an empty object for each folder
                    yield self._entry(found)

    def _entry(self, found: Object) -> Entry:
        assert found.object_name and found.last_modified, "every object has both"
        name, time = found.object_name.removeprefix(self.prefix), found.last_modified.timestamp()
        return Entry(name, found.size or 0, str(found.etag), time, time)

    def entry(self, name: str) -> Entry | None:
        with suppress(OSError), self._about(name) as key:
            return self._entry(self.client.stat_object(self.s3.bucket, key))
        return None

    def read(self, name: str, most: int | None = None) -> bytes:
        with self._about(name) as key, self.client.get_object(self.s3.bucket, key, length=most or 0) as body:
            return bytes(body.read())

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        with TemporaryDirectory(prefix="afs") as scratch:
            copy = Path(scratch, "input")
            with (
                self._about(name) as key,
                self.client.get_object(self.s3.bucket, key) as body,
                copy.open("wb") as file,
            ):
                shutil.copyfileobj(body, file)
            yield copy

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with TemporaryDirectory(prefix="afs") as scratch:
            yield (draft := Path(scratch, "output" + Path(name).suffix))
            with self._about(name) as key:
                self.client.fput_object(self.s3.bucket, key, str(draft), _content_type(name))

    def write(self, name: str, data: bytes) -> None:
        with self._about(name) as key:
            self.client.put_object(self.s3.bucket, key, io.BytesIO(data), len(data), _content_type(name))

    def delete(self, name: str) -> None:
        with self._about(name) as key:
            self.client.remove_object(self.s3.bucket, key)


def _content_type(name: str) -> str:
    return mimetypes.guess_type(f"/{name}")[0] or "application/octet-stream"
