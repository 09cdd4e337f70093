"""Reads a video file, one frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from afs_models import limits
from afs_models.errors import BadVideoError
from afs_models.media.video_frame import ShownFrame

# Named, because some of FFmpeg's other readers open further files and addresses.
READABLE = "mov,matroska,avi,mpegts,gif"
MISSING_SECONDS = 0.5  # of the length that a file states, from which it counts as cut short


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        container = av.open(f"file:{path}", "r", options={"format_whitelist": READABLE})
    except OSError as error:
        raise BadVideoError(f"cannot read the file ({error.strerror})") from error
    except av.FFmpegError as error:
        raise BadVideoError("not a video that AFS reads (MP4, MOV, MKV, WebM, AVI, TS, GIF)") from error
    with container:
        if not container.streams.video:
            raise BadVideoError("the file has no picture")
        stream = container.streams.video[0]
        limits.at_most(stream.width * stream.height, limits.VIDEO_PIXELS, "pixels in a frame")
        yield container


def frames(
    container: InputContainer, other: Callable[[av.Packet], None] | None = None
) -> Iterator[ShownFrame]:
    """The first picture stream's frames, in order. Packets of the other streams go to `other`."""
    stream, reached, count = container.streams.video[0], 0.0, 0
    aspect = float(stream.sample_aspect_ratio or 1)
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index != stream.index:
            if other and packet.size:
                other(packet)
            continue
        for frame in _decoded(packet, stream):
            count += 1
            yield ShownFrame(frame, aspect)
    stated = (container.duration or 0) / av.time_base
    if not count or reached < stated - MISSING_SECONDS:
        raise BadVideoError(f"the video is cut short, at {reached:.1f} of {stated:.1f} s")


def _decoded(packet: av.Packet, stream: av.VideoStream) -> list[av.VideoFrame]:
    try:
        decoded = stream.decode(packet)
    except av.FFmpegError as error:
        raise BadVideoError(f"the video is damaged or cut short ({error.strerror})") from error
    if packet.is_corrupt or any(frame.pts is None for frame in decoded):
        raise BadVideoError("the video is damaged or cut short, or its frames have no times")
    return decoded
