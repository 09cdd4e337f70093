"""A caller's video as the API's messages, and its way to a server and back."""

import os
from collections.abc import Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

import numpy as np

from afs.api import wire
from afs.errors import UnavailableError
from afs.sdk import inputs
from afs.sdk.inputs import Choice, FaceLike, Pick
from afs.sdk.results import Detection, Face
from afs.sdk.transport import Progress, Responses, Transport, VideoConfig
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import BadVideoError, InvalidInputError
from afs_models.files import whole_file

FileName = str | os.PathLike[str]
Person = Choice | Pick  # in a video


class VideoOptions(TypedDict, total=False):
    """Those of a photo's options that a video takes."""

    strength: float
    identity_scale: float
    style_scale: float


@dataclass(frozen=True)
class VideoResult:
    frames: int
    people: int  # who were seen clearly
    not_swapped: list[tuple[float, float]]  # from and to, in seconds: a face was left, or else hidden

    @classmethod
    def of(cls, report: pb.VideoReport) -> "VideoResult":
        return cls(
            report.frames, report.people, [(t.start_seconds, t.end_seconds) for t in report.not_swapped]
        )


async def convert(
    transport: Transport, config: VideoConfig, video: FileName, output: FileName, progress: Progress
) -> pb.VideoReport:
    """A failure leaves no output."""
    config.video.CopyFrom(_video_message(Path(video), Path(output)))
    with whole_file(Path(output)) as file:
        report = await transport.convert(config, Path(video), file, progress)
        await transport.run(partial(os.fsync, file.fileno()))  # which can take seconds
    return report


def _video_message(video: Path, output: Path) -> pb.Video:
    """Fails now, if the video cannot be read."""
    label = os.fsencode(video).decode(errors="replace")
    kind = wire.enum_number(
        pb.VideoFormat.DESCRIPTOR, output.suffix.lower()[1:], "the suffix of a video's output"
    )
    if video.exists() and not video.is_file():  # as it is read twice
        raise BadVideoError(f"{label}: cannot read it, as it is not a plain file")
    try:
        with video.open("rb") as file:
            return pb.Video(label=label, size_bytes=file.seek(0, os.SEEK_END), output_format=kind)
    except OSError as error:
        raise BadVideoError(f"{label}: cannot read the file ({error.strerror})") from error


def swap_messages(source: FaceLike | list[tuple[FaceLike, Person]], face: Person) -> list[pb.VideoSwap]:
    paired = isinstance(source, list) and all(isinstance(pair, tuple) for pair in source)
    if paired and face is not None:
        raise InvalidInputError("each pair names its own person; leave out `face`")
    pairs: Any = source if paired else [(source, face)]
    return [pb.VideoSwap(source=inputs.message(who, "source"), **_person(whom)) for who, whom in pairs]


def _person(face: Person) -> dict[str, Any]:
    if isinstance(face, Detection | Face | tuple):
        raise InvalidInputError("a person in a video is chosen by rank, or by a photo of them")
    if face is None or isinstance(face, int | np.integer):
        return {"rank": inputs.whole(int(face or 0), "a person's rank")}
    everyone = isinstance(face, str) and face == "all"
    return {"everyone": True} if everyone else {"reference": inputs.message(face, "reference")}


async def stream(
    exchange: Callable[[str, Iterator[Any]], Responses],
    config: VideoConfig,
    video: Path,
    output: BinaryIO,
    progress: Progress,
) -> pb.VideoReport:
    """One attempt, on a server. It starts `output` afresh."""
    swaps = isinstance(config, pb.SwapVideoConfig)
    method, kind = (
        ("SwapVideo", pb.SwapVideoRequest) if swaps else ("AnonymizeVideo", pb.AnonymizeVideoRequest)
    )
    output.truncate(output.seek(0))
    report = None
    async with aclosing(exchange(method, _requests(kind, config, video))) as responses:
        async for response in responses:
            match response.WhichOneof("part"):
                case "progress":
                    progress(response.progress)
                case "chunk":
                    output.write(response.chunk)
                case "report":
                    report = response.report
    if report is None:
        raise UnavailableError("the server ended the video without its report; try again")
    return report


def _requests(kind: Any, config: VideoConfig, video: Path) -> Iterator[Any]:
    yield kind(config=config)
    with video.open("rb") as file:
        while chunk := file.read(limits.VIDEO_CHUNK_BYTES):
            yield kind(chunk=chunk)
