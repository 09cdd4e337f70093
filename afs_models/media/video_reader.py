"""Reads a video or an animation, one frame at a time, and as often as needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from PIL import Image, UnidentifiedImageError

from afs_models import limits
from afs_models.errors import BadImageError, BadVideoError
from afs_models.media.frames import ANIMATIONS
from afs_models.media.photo import readable
from afs_models.media.video_frame import ShownFrame

# Named, because some of FFmpeg's other readers open further files and addresses.
CONTAINERS = "mov,matroska,avi,mpegts"
MISSING_SECONDS = 0.5  # of the length that a file states, from which it counts as cut short
MILLISECOND = Fraction(1, 1000)
UNSTATED_DELAY = 100  # milliseconds, as browsers show a frame that has none
Others = Callable[[av.Packet], None]  # is given the packets of the streams that are not the picture


class Movie:
    """`seconds` and `count` are what the file states, and 0 if it does not."""

    plays, profile = 0, None  # as an animation: for ever, and with no ICC profile

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        with self.opened() as container:
            if not container.streams.video or not container.streams.video[0].codec_context:
                raise BadVideoError("the file has no picture that AFS can decode")
            stream = container.streams.video[0]
            _check_size(stream.width, stream.height)
            self.seconds, self.count = (container.duration or 0) / av.time_base, stream.frames

    def opened(self) -> InputContainer:
        self.file.seek(0)
        try:
            return av.open(self.file, "r", options={"format_whitelist": CONTAINERS})
        except av.FFmpegError as error:
            raise BadVideoError(
                "not a video that AFS reads (MP4, MOV, MKV, WebM, AVI, TS, GIF, WebP, PNG), or it is cut short"
            ) from error

    def frames(self) -> Iterator[ShownFrame]:
        with self.opened() as container:
            yield from self.demux(container, lambda packet: None)

    def demux(self, container: InputContainer, others: Others) -> Iterator[ShownFrame]:
        """The first picture stream's frames, in order."""
        stream, reached, numbers = container.streams.video[0], 0.0, count()
        aspect = float(stream.sample_aspect_ratio or 1)
        with _decoding():
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream.index != stream.index:
                    if packet.size:
                        others(packet)
                    continue
                for frame in stream.decode(packet):
                    if packet.is_corrupt or frame.pts is None:
                        raise BadVideoError("the video is damaged or cut short, or its frames have no times")
                    _check_size(frame.width * max(aspect, 1), frame.height)  # it can change on the way
                    yield ShownFrame(frame, next(numbers), aspect)
        if not next(numbers) or reached < self.seconds - MISSING_SECONDS:
            raise BadVideoError(f"the video is cut short, at {reached:.1f} of {self.seconds:.1f} s")


class Animation:
    """Read by Pillow, as FFmpeg reads no animated WebP. `seconds` and `last_delay` are known once its frames are."""

    seconds, last_delay = 0.0, Fraction(0)

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        with _decoding(), self._opened() as image:
            _check_size(*image.size)
            self.first = int(image.info.get("default_image", False))  # a PNG's still for old viewers
            self.count = getattr(image, "n_frames", 1) - self.first
            self.profile: bytes | None = image.info.get("icc_profile")
            loop = image.info.get("loop")  # a GIF counts the repeats, and the others the plays
            self.plays: int = 1 if loop is None else loop + 1 if loop and image.format == "GIF" else loop

    def _opened(self) -> Image.Image:
        self.file.seek(0)
        return Image.open(self.file, formats=ANIMATIONS)

    def frames(self) -> Iterator[ShownFrame]:
        with _decoding(), self._opened() as image:
            time = 0
            for number in range(self.count):
                image.seek(self.first + number)
                _check_size(*image.size)
                frame = av.VideoFrame.from_ndarray(np.array(image.convert("RGBA")), "rgba")
                delay = round(image.info.get("duration") or 0) or UNSTATED_DELAY
                frame.pts, frame.time_base, frame.duration = time, MILLISECOND, delay
                time += delay
                self.seconds, self.last_delay = time / 1000, delay * MILLISECOND
                yield ShownFrame(frame, number)


Video = Movie | Animation


def read(file: BinaryIO) -> Video:
    """By its content."""
    file.seek(0)
    with _decoding(), suppress(UnidentifiedImageError), Image.open(file, formats=ANIMATIONS):
        return Animation(file)
    return Movie(file)


def _check_size(width: float, height: int) -> None:
    limits.at_most(width * height, limits.VIDEO_PIXELS, "pixels in a frame")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with readable():
            try:
                yield
            except av.FFmpegError as error:
                raise BadVideoError(f"the video is damaged or cut short ({error.strerror})") from error
    except (BadImageError, IndexError) as error:  # the second is from a GIF that ends within a header
        raise BadVideoError("the video is damaged or cut short") from error
