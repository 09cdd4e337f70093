"""A store in MinIO or any other S3 service."""

import io
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.credentials import Credentials, IamAwsProvider, Provider, StaticProvider, WebIdentityProvider
from minio.error import MinioException, S3Error

from afs.errors import NotFoundError, StoreUnavailableError
from afs.settings import S3, Secrets
from afs.storage.store import Store, checked_key, confined_key
from afs_models.errors import InvalidInputError


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise NotFoundError("there is no such object in the store") from error
        raise StoreUnavailableError(f"the store refused the request ({error.code})") from error
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        raise StoreUnavailableError("the store cannot be reached; try again shortly") from error


def _connections() -> urllib3.PoolManager:
    """Retries a busy store as the client does by default, but does not wait minutes for a dead one."""
    return urllib3.PoolManager(
        timeout=urllib3.Timeout(connect=2, read=15),
        retries=urllib3.Retry(
            total=5, connect=1, read=1, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504)
        ),
        maxsize=16,
    )


def _credentials(s3: S3) -> Provider:
    given = Secrets()
    if given.s3_access_key and given.s3_secret_key:
        session = given.s3_session_token.get_secret_value() if given.s3_session_token else None
        return StaticProvider(given.s3_access_key, given.s3_secret_key.get_secret_value(), session)
    if token_file := given.web_identity_token_file:
        on_aws = urlsplit(s3.endpoint).netloc.endswith(".amazonaws.com")
        return WebIdentityProvider(
            jwt_provider_func=lambda: {"id_token": token_file.read_text().strip()},  # it is rotated
            sts_endpoint=s3.sts_endpoint
            or (f"https://sts.{s3.region}.amazonaws.com" if on_aws else s3.endpoint),
            role_arn=given.role_arn,
            http_client=_connections(),
        )
    if s3.instance_credentials:
        return IamAwsProvider(http_client=_connections())
    raise InvalidInputError(
        "an S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_WEB_IDENTITY_TOKEN_FILE, "
        "or the setting s3.instance_credentials"
    )


class _Explained(Provider):
    """The client's providers fail with plain `ValueError` and `OSError`, which would pass for bugs."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider

    def retrieve(self) -> Credentials:
        try:
            return self.provider.retrieve()
        except (ValueError, OSError):  # not chained, as its message can hold the identity token
            raise StoreUnavailableError(
                "cannot get temporary credentials for the store; check the role and its token file"
            ) from None


def connect(s3: S3) -> Minio:
    url = urlsplit(s3.endpoint)
    return Minio(
        url.netloc,
        secure=url.scheme == "https",
        region=s3.region,
        credentials=_Explained(_credentials(s3)),
        http_client=_connections(),
    )


class S3Store(Store):
    def __init__(self, s3: S3) -> None:
        self.client, self.bucket = connect(s3), s3.bucket

    @translated()
    def create(self) -> None:
        if not self.client.bucket_exists(self.bucket):
            self.client.make_bucket(self.bucket)

    @translated()
    def get(self, key: str) -> bytes:
        with self.client.get_object(self.bucket, confined_key(key)) as response:
            return bytes(response.read())

    @translated()
    def put(self, key: str, data: bytes) -> None:
        self.client.put_object(self.bucket, checked_key(key), io.BytesIO(data), len(data))

    @translated()
    def delete(self, key: str) -> None:
        self.client.remove_object(self.bucket, confined_key(key))

    def versions(self, prefix: str, after: str = "") -> Iterator[tuple[str, Hashable]]:
        with translated():
            below = f"{confined_key(prefix)}/"
            for found in self.client.list_objects(self.bucket, below, True, after or None):
                key = str(found.object_name)
                if not key.endswith("/") and "/." not in key:  # a console's folder, or a hidden file
                    yield key, found.etag
