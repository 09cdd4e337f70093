"""What goes into each stage and what comes out. Needs no torch, so a gateway stays light."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from afs_models.arithmetic import Form
from afs_models.errors import naming
from afs_models.geometry.square import Box, Points, Square
from afs_models.latent import Code, Embedding, Latent
from afs_models.media.encode import Format
from afs_models.media.photo import Photo
from afs_models.media.picture import Picture


@dataclass(frozen=True)
class PhotoFile:
    """Decoded once in a process; between processes only the file travels."""

    data: bytes = field(repr=False)
    label: str

    @cached_property
    def photo(self) -> Photo:
        with naming(self.label):
            return Photo.decode(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return PhotoFile, (self.data, self.label)


@dataclass(frozen=True)
class InversionJob:
    """`choice` is a rank by size, the person to look for, or None for the largest face."""

    file: PhotoFile
    choice: int | Literal["all"] | Embedding | None = field(default=None, repr=False)
    aligned: bool = False
    lenient: bool = False  # report faces that cannot be inverted, rather than fail


@dataclass(frozen=True, repr=False)
class Found:
    index: int
    box: Box
    square: Square
    mesh: Points
    latent: Latent


@dataclass(frozen=True)
class Inverted:
    faces: list[Found]
    unclear: list[Square]


@dataclass(frozen=True)
class Draw:
    """Asks the style stage for a face that does not exist."""

    seed: int
    truncation: float = 0.7


StyleJob = Form | Draw


@dataclass(frozen=True)
class Output:
    """A `format` of None is JPEG for a JPEG target, and otherwise PNG."""

    format: Format | None = None
    matte: bool = False


@dataclass(frozen=True, repr=False)
class Drawing:
    code: Code
    place: Found | None = None  # in the canvas
    source: Embedding | None = None  # whom it should look like


@dataclass(frozen=True)
class SynthesisJob:
    """Without a `canvas` there is one drawing, and the picture is the generator's whole frame."""

    drawings: list[Drawing]
    output: Output | None  # None when only the faces are wanted
    canvas: PhotoFile | None = None
    hidden: list[Square] | None = None  # to anonymise: blur these, and any face still recognised


@dataclass(frozen=True, repr=False)
class HiResJob:
    """A swap by HiRes, all of which is synthesis, as its steps read the generator's pictures."""

    source: Latent
    canvas: PhotoFile
    places: Sequence[Found]
    composite: bool  # or return the one place's decoded frame
    landmarks: Points | None
    output: Output


@dataclass(frozen=True)
class Face:
    """A face in a result. `index` is its rank by size, from 0."""

    index: int
    box: Box
    likeness: float | None  # to the source, where that is known
    latent: Latent


@dataclass(frozen=True)
class Rendering:
    faces: list[Face]
    picture: Picture | None = None
    matte: bytes = field(default=b"", repr=False)  # a grey PNG
    blurred: list[Box] = field(default_factory=list)
