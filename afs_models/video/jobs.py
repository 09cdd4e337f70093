"""What a video asks of the stages, and what they answer. Needs no torch, so whoever reads the file stays light."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from afs_models.faces.fits import FittedFace
from afs_models.geometry.square import Pixels, Points
from afs_models.latent import Code, Embedding
from afs_models.stages.jobs import RenderedFace, Stages

T = TypeVar("T")
Steps = Generator[None, None, T]  # work that pauses after each frame, so that a photo can go between
Scan = Literal["glance", "search"]


@dataclass(frozen=True, repr=False)
class FrameToTrack:
    pixels: Pixels
    time: float
    cut: bool  # it starts a shot
    scan: Scan | None  # with none, the detector runs only if a face is in doubt
    recognise: bool
    screen: bool


@dataclass(frozen=True, repr=False)
class Key:
    """A frame whose face is rendered. Those between two keys get a morph of the two renders."""

    time: float
    thumbnail: Pixels  # of the aligned face


@dataclass(frozen=True, eq=False, repr=False)
class TrackedFace:
    fitted: FittedFace
    previous: int | None  # its index in the frame before
    others: list[Points]  # outlines of its neighbours
    # The rest is only for a face that can be swapped.
    key: Key | None = None  # the latest
    embedding: Embedding | None = None  # the latest
    code: Code | None = None  # if it was recognised in this very frame


@dataclass(frozen=True, repr=False)
class TrackingJob:
    frames: Sequence[FrameToTrack]  # of one shot
    before: Sequence[TrackedFace]  # in the frame before the first
    threshold: float


@dataclass(frozen=True, repr=False)
class RenderJob:
    code: Code
    mesh: Points  # the target's, which settles the size and the part to render


@dataclass(frozen=True, eq=False, repr=False)
class KeyRender:
    frame: Pixels
    mesh: Points  # in the frame's pixels
    code: Code


@dataclass(frozen=True, repr=False)
class FaceToPaste:
    patch: Pixels  # of the video's frame, around the face
    mesh: Points  # in the patch's pixels, as are `others`
    others: Sequence[Points]
    renders: tuple[KeyRender, KeyRender]
    share: float  # of the way from the first render to the second


@dataclass(frozen=True, repr=False)
class PastingJob:
    faces: Sequence[FaceToPaste]  # one person's, in consecutive frames
    person: Embedding
    anonymising: bool  # replace the eyes too, and score every frame


@dataclass(frozen=True, repr=False)
class PastedFace:
    change: NDArray[np.int16]  # to add to the patch, in levels of RGB
    corner: tuple[int, int]  # the x and y in the patch at which it starts
    scores: RenderedFace | None


VideoJob = TrackingJob | RenderJob | PastingJob


class VideoStages(Stages, Protocol):
    """The three stages with their work on videos, in this process or on a server."""

    async def track(self, job: TrackingJob) -> list[list[TrackedFace]]: ...
    async def render(self, job: RenderJob) -> KeyRender: ...
    async def paste(self, job: PastingJob) -> list[PastedFace]: ...

    def replicas(self) -> int:
        """How many jobs of pasting can run at once."""


@dataclass(frozen=True)
class Done:
    value: object


def advance(steps: Steps[object]) -> Done | None:
    """Take one step."""
    try:
        return next(steps)
    except StopIteration as stop:
        return Done(stop.value)
