"""Failures that a user can act on. Any other exception is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar


class AfsError(Exception):
    """A failure whose message says what to do next. `reason` is stable, for programs."""

    reason: ClassVar[str] = "INTERNAL"


class InvalidInputError(AfsError):
    reason = "INVALID_INPUT"


class BadImageError(InvalidInputError):
    reason = "BAD_IMAGE"


class SeveralFramesError(BadImageError):
    reason = "SEVERAL_FRAMES"


class BadVideoError(InvalidInputError):
    reason = "BAD_VIDEO"


class NoFaceError(InvalidInputError):
    reason = "NO_FACE"


class UnusableFaceError(NoFaceError):
    """A face is there, but it cannot be swapped well."""

    fault: ClassVar[str]

    @classmethod
    def about(cls, index: int | None) -> "UnusableFaceError":
        remedy = "use another photo" if index is None else "choose another face"
        return cls(f"{'the face' if index is None else f'face {index}'} is {cls.fault}; {remedy}")


class FaceTurnedError(UnusableFaceError):
    reason, fault = "FACE_TURNED", "too far turned to the side"


class FaceCoveredError(UnusableFaceError):
    reason, fault = "FACE_COVERED", "too covered"


class FaceUnclearError(UnusableFaceError):
    reason, fault = "FACE_UNCLEAR", "too blurred, turned, covered or cut off to swap well"


class LimitError(InvalidInputError):
    reason = "LIMIT_EXCEEDED"


class SpaceMismatchError(AfsError):
    reason = "SPACE_MISMATCH"


class ModelError(AfsError):
    reason = "MODEL_UNAVAILABLE"


class RefusedError(AfsError):
    """A safeguard stopped the request."""

    reason = "REFUSED"


class NudityError(RefusedError):
    reason = "NUDITY"


class ProtectedPersonError(RefusedError):
    reason = "PROTECTED_PERSON"


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Say which input a failure is about."""
    try:
        yield
    except AfsError as error:
        raise type(error)(f"{label}: {error}") from error.__cause__
