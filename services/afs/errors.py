"""Failures of the service around the models."""

from collections.abc import Iterator
from contextlib import contextmanager

from afs_models.errors import AfsError


class NotFoundError(AfsError):
    reason = "NOT_FOUND"


class UnavailableError(AfsError):
    reason = "UNAVAILABLE"


class StoreUnavailableError(UnavailableError):
    reason = "STORE_UNAVAILABLE"


class RecordError(AfsError):
    reason = "UNREADABLE_RECORD"


class DamagedRecordError(RecordError):
    """No version of AFS could read it, so nothing is lost by replacing it."""


class UnauthenticatedError(AfsError):
    reason = "UNAUTHENTICATED"


class OverloadedError(AfsError):
    reason = "OVERLOADED"


class DeadlineError(AfsError):
    reason = "DEADLINE_EXCEEDED"


class MissingExtraError(AfsError, ImportError):
    pass


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around imports that only an optional part of the package brings."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed; in a clone of AFS, run: pip install ".[{name}]"'
        ) from error
