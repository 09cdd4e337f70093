"""Writes a changed video like its original, marked as synthetic."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO

import av
from av.container import InputContainer, OutputContainer

from afs_models.errors import InvalidInputError
from afs_models.media import video_encoder, video_marks
from afs_models.media.credentials import Credentials
from afs_models.media.encode import COMPOSITE
from afs_models.media.video_frame import ShownFrame
from afs_models.media.video_reader import Animation, Movie, Video

MUXERS = {".mkv": "matroska", ".png": "apng"}  # where FFmpeg's name is not the suffix
SIGNABLE = {".mp4": "video/mp4", ".mov": "video/quicktime"} | {
    f".{kind}": f"image/{kind}" for kind in ("gif", "webp", "png")
}
Edit = Callable[[Iterator[ShownFrame]], Iterator[ShownFrame]]


def check_writable(video: Video, suffix: str, credentials: Credentials | None) -> None:
    """Before any work is done."""
    if credentials and suffix not in SIGNABLE:
        raise InvalidInputError(f"only {', '.join(SIGNABLE)} can carry Content Credentials")
    if isinstance(video, Movie):
        with video.opened() as source, _sink(io.BytesIO(), suffix, video) as trial:
            _copied_streams(source, trial, suffix)


def rewrite(video: Video, output: BinaryIO, suffix: str, edit: Edit, credentials: Credentials | None) -> None:
    """`edit` is given the frames, and yields them changed. `output` is empty, and can be read and sought."""
    with ExitStack() as stack:
        plain = stack.enter_context(TemporaryFile()) if credentials else output
        with _sink(plain, suffix, video) as sink:
            _transcode(video, sink, suffix, edit)
        video_marks.mark(plain, suffix, video.profile, video.seconds)
        if credentials:
            plain.seek(0)
            credentials.sign_stream(plain, output, SIGNABLE[suffix], COMPOSITE)


def _sink(file: BinaryIO, suffix: str, video: Video) -> OutputContainer:
    last_delay = video.last_delay if isinstance(video, Animation) else 0
    options = {
        ".gif": {"loop": str(-1 if video.plays == 1 else max(video.plays - 1, 0))},
        ".webp": {"loop": str(video.plays)},
        ".png": {"plays": str(video.plays), "final_delay": str(last_delay)},
    }
    sink = av.open(file, "w", MUXERS.get(suffix, suffix[1:]), container_options=options.get(suffix))
    sink.metadata["comment"] = f"Made with AFS. IPTC digital source type: {COMPOSITE}"  # and no location
    return sink


def _transcode(video: Video, sink: OutputContainer, suffix: str, edit: Edit) -> None:
    with ExitStack() as stack:
        waiting: list[av.Packet] = []  # the encoder is set up from the first frame, which sound may precede
        source = stack.enter_context(video.opened()) if isinstance(video, Movie) else None
        frames = (
            video.demux(source, waiting.append) if isinstance(video, Movie) and source else video.frames()
        )
        picture, copies = None, {}
        for shown in edit(frames):
            if picture is None:
                picture = video_encoder.add_stream(
                    sink, suffix, shown, source.streams.video[0] if source else None
                )
                copies = _copied_streams(source, sink, suffix) if source else {}
            _copy(waiting, copies, sink)
            sink.mux(video_encoder.encode(picture, shown))
        assert picture, "a video without frames is refused"
        _copy(waiting, copies, sink)
        sink.mux(picture.encode())


def _copied_streams(
    source: InputContainer, sink: OutputContainer, suffix: str
) -> dict[int, av.stream.Stream]:
    """Sound and subtitles. Data streams are left out, as they may hold locations."""
    copies: dict[int, av.stream.Stream] = {}
    for stream in (s for s in source.streams if s.type in ("audio", "subtitle")):
        try:
            copy = copies[stream.index] = sink.add_stream_from_template(stream)
        except ValueError as error:
            remedy = ".mp4 or .mov" if suffix == ".mkv" else ".mkv"
            raise InvalidInputError(
                f"a {suffix} file cannot hold its {stream.type} as it is; write a {remedy} file"
            ) from error
        copy.disposition = stream.disposition  # which track a player starts with
        copy.metadata.update(
            {key: text for key, text in stream.metadata.items() if key in ("language", "title")}
        )
    return copies


def _copy(packets: list[av.Packet], copies: dict[int, av.stream.Stream], sink: OutputContainer) -> None:
    for packet in packets:
        if packet.stream.index in copies:
            packet.stream = copies[packet.stream.index]
            sink.mux(packet)
    packets.clear()
