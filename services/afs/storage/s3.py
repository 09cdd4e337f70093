"""A store in MinIO or any other S3 service."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from afs.errors import NotFoundError, StoreUnavailableError
from afs.settings import S3, Secrets
from afs.storage.store import Store, checked_key
from afs_models.errors import InvalidInputError


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise NotFoundError("there is no such object in the store") from error
        raise StoreUnavailableError(f"the store refused the request ({error.code})") from error
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        raise StoreUnavailableError("the store cannot be reached; try again shortly") from error


class S3Store(Store):
    def __init__(self, s3: S3) -> None:
        keys, url = Secrets(), urlsplit(s3.endpoint)
        if not (keys.s3_access_key and keys.s3_secret_key):
            raise InvalidInputError("an S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
        self.bucket = s3.bucket
        self.client = Minio(
            url.netloc,
            access_key=keys.s3_access_key,
            secret_key=keys.s3_secret_key.get_secret_value(),
            secure=url.scheme == "https",
            region=s3.region,
            # The client's own defaults would hold a caller for minutes while the store is down.
            http_client=urllib3.PoolManager(
                timeout=urllib3.Timeout(connect=2, read=15), retries=1, maxsize=16
            ),
        )

    @_translated()
    def create(self) -> None:
        if not self.client.bucket_exists(self.bucket):
            self.client.make_bucket(self.bucket)

    @_translated()
    def get(self, key: str) -> bytes:
        with self.client.get_object(self.bucket, checked_key(key)) as response:
            return bytes(response.read())

    @_translated()
    def put(self, key: str, data: bytes) -> None:
        self.client.put_object(self.bucket, checked_key(key), io.BytesIO(data), len(data))

    @_translated()
    def delete(self, key: str) -> None:
        self.client.remove_object(self.bucket, checked_key(key))

    def keys(self, prefix: str, after: str = "") -> Iterator[str]:
        with _translated():
            below = f"{checked_key(prefix)}/"
            for found in self.client.list_objects(self.bucket, below, True, after or None):
                yield str(found.object_name)
