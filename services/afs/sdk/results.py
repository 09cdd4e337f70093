"""What the engine returns."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from afs.api import wire
from afs.v1 import face_swap_pb2 as pb
from afs_models.arithmetic import Part
from afs_models.errors import InvalidInputError, NoFaceError
from afs_models.files import write_whole
from afs_models.latent import Latent
from afs_models.media.credentials import Credentials
from afs_models.media.encode import Format, checked_quality, format_of
from afs_models.media.jpeg import Compression
from afs_models.media.photo import Photo, readable
from afs_models.media.picture import Picture
from afs_models.methods import Action, Method


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, message: pb.Box) -> "Box":
        return cls(*wire.box_of(message))


class Pose(NamedTuple):
    """In degrees, as the viewer sees it."""

    yaw: float  # to the right
    pitch: float  # upwards
    roll: float  # clockwise


class Point(NamedTuple):
    x: float
    y: float


@dataclass(frozen=True)
class Detection:
    """`index` is its rank by size, from 0. `problem` is why it cannot be swapped, or else empty."""

    index: int
    box: Box
    score: float
    problem: str
    points: tuple[Point, ...]  # the eyes, the nose's tip and the mouth's corners
    pose: Pose | None  # unless it is too turned or unclear to tell

    @classmethod
    def of(cls, message: pb.Detection) -> "Detection":
        points = tuple(Point(round(point.x, 1), round(point.y, 1)) for point in message.points)
        angles = (round(getattr(message.pose, angle), 1) for angle in Pose._fields)
        pose = Pose(*angles) if message.HasField("pose") else None
        return cls(message.index, Box.of(message.box), round(message.score, 3), message.problem, points, pose)


@dataclass(frozen=True)
class FaceOutcome:
    """What became of a face. A box that the caller asked to hide has no `index` and no `score`."""

    index: int | None
    box: Box
    score: float | None
    action: Action
    reason: str  # why it could not be swapped

    @classmethod
    def of(cls, message: pb.FaceOutcome) -> "FaceOutcome":
        index, score = (message.index, round(message.score, 3)) if message.HasField("index") else (None, None)
        action = wire.enum_name(pb.Action.DESCRIPTOR, message.action, "an action")
        return cls(index, Box.of(message.box), score, action, message.reason)


@dataclass(frozen=True)
class Face:
    """`index` is its rank by size, from 0. `likeness` is to the source, from -1 to 1, where known."""

    index: int
    box: Box
    likeness: float | None
    latent: Latent = field(repr=False)

    @classmethod
    def of(cls, message: pb.Face) -> "Face":
        likeness = message.likeness if message.HasField("likeness") else None
        return cls(message.index, Box.of(message.box), likeness, wire.latent_of(message.latent))


class Result:
    """A picture, as the file `data` in `format`, the faces drawn in it, and a `report` on each face."""

    def __init__(self, message: pb.Result, credentials: Credentials | None = None) -> None:
        self.data = message.image
        self.format: Format = wire.enum_name(pb.ImageFormat.DESCRIPTOR, message.format, "the format")
        self.faces = [Face.of(face) for face in message.faces]
        self.blurred = [Box.of(box) for box in message.blurred]
        self.report = [FaceOutcome.of(outcome) for outcome in message.report]
        self.source_type, self.signed = message.source_type, message.signed
        self.matte_png, self.layer_png = message.matte, message.layer
        self._compression, self._credentials = wire.compression_of(message.compression), credentials

    def __repr__(self) -> str:
        return f"Result(format={self.format!r}, faces={self.faces})"

    @cached_property
    def image(self) -> Image.Image:
        return _opened(self.data)

    @cached_property
    def matte(self) -> Image.Image | None:
        """With `matte=True`: 0 where the target is untouched, and 255 where it is replaced."""
        return _opened(self.matte_png) if self.matte_png else None

    @cached_property
    def layer(self) -> Image.Image | None:
        """With `layer=True`: what changed, on transparency. Laid over the target, it gives `image`."""
        return _opened(self.layer_png) if self.layer_png else None

    @property
    def latent(self) -> Latent:
        """That of the first face."""
        if not self.faces:
            raise NoFaceError("no face was swapped, so the result has no latent")
        return self.faces[0].latent

    def encoded(self, format: Format, quality: int | None = None) -> bytes:
        """`quality` is for JPEG and WebP. By default it is the call's, or else a JPEG target's own."""
        compression = self._compression if quality is None else Compression(checked_quality(quality))
        if format == self.format and (compression == self._compression or format in ("png", "tiff")):
            return self.data
        if self.signed and not self._credentials:
            raise InvalidInputError(
                f"the server signed this picture as {self.format}, and converting it would lose its "
                f"Content Credentials; ask for format={format!r}, and any quality, in the call"
            )
        photo = Photo.of(self.image).compressed_by(compression)
        return Picture.of(photo, format, self.source_type, self._credentials).data

    def save(self, path: str | os.PathLike[str], *, quality: int | None = None) -> None:
        """Write the picture whole, in the format that the name ends in, with its marks."""
        write_whole(Path(path), self.encoded(format_of(Path(path)), quality))


class Decomposition(NamedTuple):
    reconstruction: Result
    identity: Result
    style: Result


class Direction(NamedTuple):
    part: Part
    number: int
    share: float  # of that part's variance


@dataclass(frozen=True)
class PackInfo:
    family: str  # compact, paper or hires
    methods: list[Method]
    needs_landmarks: bool  # for the method hires

    @classmethod
    def of(cls, pack: pb.Pack) -> "PackInfo":
        methods = [wire.enum_name(pb.Method.DESCRIPTOR, method, "a method") for method in pack.methods]
        return cls(pack.family, methods, pack.needs_landmarks)


@dataclass(frozen=True)
class StoredFace:
    id: str
    name: str
    latent: Latent = field(repr=False)
    created: datetime
    expires: datetime | None
    warnings: tuple[str, ...] = field(default=(), compare=False)  # of the call that made it

    @classmethod
    def of(cls, message: pb.StoredFace, warnings: Iterable[str] = ()) -> "StoredFace":
        created = message.create_time.ToDatetime(UTC)
        expires = message.expire_time.ToDatetime(UTC) if message.HasField("expire_time") else None
        return cls(
            message.id,
            message.display_name,
            wire.latent_of(message.latent),
            created,
            expires,
            tuple(warnings),
        )


def _opened(data: bytes) -> Image.Image:
    with readable():
        image = Image.open(io.BytesIO(data))
        image.load()
    return image
