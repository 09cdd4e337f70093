"""Writes a changed video like its original, marked as synthetic, and whole or not at all."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.frame import PictureType
from PIL import Image

from afs_models.errors import InvalidInputError
from afs_models.media import video_reader
from afs_models.media.credentials import Credentials
from afs_models.media.encode import COMPOSITE, XMP
from afs_models.media.video_frame import Pixels, ShownFrame, is_planar
from afs_models.methods import VIDEO_SUFFIXES

SIGNABLE = {".mp4": "video/mp4", ".mov": "video/quicktime", ".gif": "image/gif"}
# Qualities at which the unchanged part of a frame stays above 42 dB.
ENCODER_OPTIONS = {
    "libx264": {"crf": "12", "preset": "veryfast"},
    "libx265": {"crf": "14", "preset": "veryfast", "x265-params": "log-level=error"},
    "libvpx-vp9": {"crf": "14", "b": "0", "deadline": "realtime", "cpu-used": "6"},
    "gif": {},
}
XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")  # Adobe's name for XMP in MP4 and MOV


def check_writable(video: Path, output: Path, credentials: Credentials | None) -> None:
    """Before any work is done."""
    suffix = output.suffix.lower()
    if suffix not in VIDEO_SUFFIXES:
        raise InvalidInputError(f"a video's output must end in {', '.join(VIDEO_SUFFIXES)}")
    if credentials and suffix not in SIGNABLE:
        raise InvalidInputError(f"only {', '.join(SIGNABLE)} can carry Content Credentials")
    with (
        video_reader.opened(video) as source,
        TemporaryDirectory() as scratch,
        av.open(f"{scratch}/trial{suffix}", "w") as trial,
    ):
        _copied_streams(source, trial)


def rewrite(
    video: Path, output: Path, change: Callable[[int, ShownFrame], Pixels], credentials: Credentials | None
) -> None:
    """`change` is given each frame with its number, and returns the picture to show in its place."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        draft = Path(scratch) / f"draft{output.suffix.lower()}"
        with video_reader.opened(video) as source, av.open(f"file:{draft}", "w") as sink:
            _transcode(source, sink, change)
        _append_xmp(draft)
        if credentials:
            unsigned, draft = draft, draft.with_stem("signed")
            with unsigned.open("rb") as plain, draft.open("w+b") as signed:
                credentials.sign_stream(plain, signed, SIGNABLE[draft.suffix], COMPOSITE)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(output)


def _transcode(
    source: InputContainer, sink: OutputContainer, change: Callable[[int, ShownFrame], Pixels]
) -> None:
    sink.metadata["comment"] = f"Made with AFS. IPTC digital source type: {COMPOSITE}"  # and no location
    waiting: list[av.Packet] = []  # the encoder is set up from the first frame, which sound may precede
    picture, copies = None, {}
    for number, shown in enumerate(video_reader.frames(source, waiting.append)):
        if picture is None:
            picture = _picture_stream(source.streams.video[0], shown, sink)
            copies = _copied_streams(source, sink)
        _copy(waiting, copies, sink)
        frame = shown.showing(change(number, shown))
        frame = _with_palette(frame) if picture.format.name == "pal8" else frame
        frame.pict_type = PictureType.NONE  # or the encoder would copy the original's choice of key frames
        sink.mux(picture.encode(frame))
    assert picture, "a video without frames is refused"
    _copy(waiting, copies, sink)
    sink.mux(picture.encode())


def _picture_stream(original: av.VideoStream, shown: ShownFrame, sink: OutputContainer) -> av.VideoStream:
    frame, suffix = shown.frame, Path(sink.name).suffix
    codec = {".gif": "gif", ".webm": "libvpx-vp9"}.get(suffix) or (
        "libx265" if original.codec_context.name == "hevc" else "libx264"
    )
    stream = sink.add_stream(codec, original.guessed_rate, ENCODER_OPTIONS[codec])
    assert isinstance(stream, av.VideoStream)
    context, layout = stream.codec_context, frame.format.name.replace("yuvj", "yuv")
    odd = codec != "libvpx-vp9" and (frame.width % 2 or frame.height % 2)  # which H.264 cannot subsample
    if (
        odd
        or layout not in {format.name for format in context.codec.video_formats or ()}
        or not is_planar(frame)
    ):
        layout = "pal8" if codec == "gif" else "yuv444p" if odd else "yuv420p"
    context.width, context.height, context.pix_fmt = frame.width, frame.height, layout
    assert original.time_base, "its frames have times"
    stream.time_base = context.time_base = original.time_base
    if original.sample_aspect_ratio:
        context.sample_aspect_ratio = original.sample_aspect_ratio
    if is_planar(frame):
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(context, tag, getattr(original.codec_context, tag))
    if frame.rotation:
        stream.set_display_rotation(frame.rotation)
    if codec == "libx265" and suffix != ".mkv":
        context.codec_tag = "hvc1"  # the only kind that Apple's players open
    return stream


def _copied_streams(source: InputContainer, sink: OutputContainer) -> dict[int, av.stream.Stream]:
    """Sound and subtitles. Data streams are left out, as they may hold locations."""
    copies: dict[int, av.stream.Stream] = {}
    for stream in (s for s in source.streams if s.type in ("audio", "subtitle")):
        try:
            copy = copies[stream.index] = sink.add_stream_from_template(stream)
        except ValueError as error:
            raise InvalidInputError(
                f"a {Path(sink.name).suffix} file cannot hold its {stream.type} as it is; write a .mkv file"
            ) from error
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


def _with_palette(frame: av.VideoFrame) -> av.VideoFrame:
    image = frame.to_image().quantize(dither=Image.Dither.NONE)
    palette, colours = np.full((256, 4), 255, np.uint8), np.reshape(image.getpalette() or (), (-1, 3))
    palette[: len(colours), 1:] = colours
    indexed = av.VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")  # type: ignore[arg-type]
    indexed.pts, indexed.time_base, indexed.duration = frame.pts, frame.time_base, frame.duration
    return indexed


def _append_xmp(path: Path) -> None:
    """Matroska has no place for XMP, so there the comment is the mark."""
    xmp = XMP.format(COMPOSITE).encode()
    with path.open("rb+") as file:
        if path.suffix in (".mp4", ".mov"):
            file.seek(0, os.SEEK_END)
            file.write((24 + len(xmp)).to_bytes(4) + b"uuid" + XMP_BOX + xmp)
        elif (
            path.suffix == ".gif"
        ):  # an extension before the trailer, with the ramp that XMP's standard gives
            file.seek(-1, os.SEEK_END)
            file.write(b"\x21\xff\x0bXMP DataXMP" + xmp + bytes([1, *range(255, -1, -1), 0]) + b";")
