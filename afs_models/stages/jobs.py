"""What goes into each stage and what comes out. Needs no torch, so a gateway stays light."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from afs_models.arithmetic import Form
from afs_models.compositing.canvas import Cutout
from afs_models.compositing.restraint import Restraint
from afs_models.faces.choose import Choice
from afs_models.faces.detection import THRESHOLD, Detection
from afs_models.faces.fits import Problem
from afs_models.faces.pose import Pose
from afs_models.geometry.square import Box, Pixels, Points, Square
from afs_models.latent import Code, Embedding, Latent
from afs_models.media.encode import Format
from afs_models.media.picture import Picture
from afs_models.media.source import PhotoSource
from afs_models.methods import Hiding, Method
from afs_models.safeguards.hiding import Shape


@dataclass(frozen=True, repr=False)
class InversionJob:
    photo: PhotoSource
    choice: Choice = None
    aligned: bool = False
    # In place of a choice: list whatever faces there are, even none, and "invert" all that can be.
    survey: Literal["detect", "invert"] | None = None
    threshold: float = THRESHOLD
    meshes: Sequence[Points] | None = None  # from a tracker, in place of detection
    embedding: Embedding | None = None  # who the one chosen face is, in place of what the recogniser sees


@dataclass(frozen=True, repr=False)
class DetectedFace:
    index: int  # its rank by size, from 0
    box: Box
    detection: Detection
    problem: Problem | None  # why it cannot be swapped
    pose: Pose | None = None  # where its mesh can be trusted


@dataclass(frozen=True, repr=False)
class InvertedFace:
    index: int  # its rank by size, from 0
    box: Box
    square: Square  # the aligned frame
    mesh: Points
    latent: Latent
    others: Sequence[Points] = ()  # outlines of its neighbours, whose pixels a swap must not change

    @property
    def person(self) -> Embedding:
        assert self.latent.embedding is not None, "inversion recognises every face"
        return self.latent.embedding


@dataclass(frozen=True)
class Inverted:
    faces: list[InvertedFace]
    detected: list[DetectedFace]  # chosen or not


@dataclass(frozen=True)
class Sample:
    """Asks the style stage for a face that does not exist."""

    seed: int
    truncation: float = 0.7


StyleJob = Form | Sample


@dataclass(frozen=True)
class FileOutput:
    """A `format` of None is JPEG for a JPEG target, and otherwise PNG."""

    format: Format | None = None
    matte: bool = False
    layer: bool = False
    quality: int | None = None


Output = FileOutput | Literal["arrays", "faces"]  # "faces" gives their scores and latents, and no picture


@dataclass(frozen=True, repr=False)
class FaceToRender:
    code: Code  # for HiRes the source's, which the renderer moves onto the target
    target: InvertedFace | None = None  # in the job's photo
    source: Embedding | None = None  # whom it should look like


@dataclass(frozen=True, repr=False)
class PhotoEdit:
    """Each face's code is its target's own, moved. That change goes into the photo, and then the head is turned."""

    yaw: float  # degrees
    pitch: float
    offset: Code  # that turn in W+, which the result's codes gain
    keep_mouth: bool  # as open as it is. The generator closes a broad smile as it ages a face


@dataclass(frozen=True, repr=False)
class SynthesisJob:
    """Unless it composites, it has one face, and the picture is the renderer's whole frame."""

    faces: Sequence[FaceToRender]
    output: Output
    photo: PhotoSource | None = None
    composite: bool = False
    method: Method = "afs"
    landmarks: Points | None = None  # the caller's, for the published HiRes
    replace_eyes: bool = False
    hidden: Sequence[Shape] = ()
    hiding: Hiding = "blur"
    restraint: Restraint = field(default_factory=Restraint)
    edit: PhotoEdit | None = None
    cut_out: bool = False  # return each face's pixels too, so that a later job need not paste it again
    done: Sequence["RenderedFace"] = ()  # faces that were cut out, to be put back


@dataclass(frozen=True)
class Pasting:
    """How a render sits in the photo."""

    replaced: float  # the matte's mean over the inner face
    presence: float  # the mesh network's logit that the result is a face
    drift: float  # of the result's mesh from the target's, in sides of its square
    resemblance: float | None = None  # to the face that was there, which is measured when anonymising


@dataclass(frozen=True)
class RenderedFace:
    index: int  # the target's
    box: Box
    likeness: float | None  # to the source, where that is known
    latent: Latent  # with the embedding of the face as it shows in the result
    pasting: Pasting | None
    cutout: Cutout | None = None


@dataclass(frozen=True, repr=False)
class Synthesised:
    """Holds files or arrays, whichever the job's output asked for."""

    faces: list[RenderedFace]
    blurred: Sequence[Box] = ()  # one for each shape that was hidden
    picture: Picture | None = None
    matte_png: bytes = b""
    layer_png: bytes = b""
    pixels: Pixels | None = None
    matte: NDArray[np.uint8] | None = None


class Stages(Protocol):
    """The three stages, in this process or behind a gateway."""

    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]: ...
    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]: ...
    async def synthesise(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]: ...
