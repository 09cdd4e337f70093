"""Encodes a video's picture again, so that it looks and plays as its original does."""

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from PIL import Image

from afs_models.media.video_frame import ShownFrame, is_planar

CODECS = {".webm": "libvpx-vp9", ".gif": "gif", ".webp": "libwebp_anim", ".png": "apng"}
ANIMATION_LAYOUTS = {"gif": "pal8", "libwebp_anim": "bgra", "apng": "rgba"}
# Qualities at which the unchanged part of a frame stays above 42 dB.
OPTIONS = {
    "libx264": {"crf": "12", "preset": "veryfast"},
    "libx265": {"crf": "14", "preset": "veryfast", "x265-params": "log-level=error"},
    "libvpx-vp9": {"crf": "14", "b": "0", "deadline": "realtime", "cpu-used": "6"},
    "libwebp_anim": {"lossless": "1", "quality": "10", "compression_level": "1"},  # here, those are effort
    "apng": {"pred": "up", "compression_level": "2"},
    # Its ways to store only what changed would let a frame show through the clear parts of the next.
    "gif": {"gifflags": "0"},
}
# In a small frame a face has few pixels to lose: generated ones lost 2% more likeness at 12 than at 6.
SMALL_FRAME_PIXELS, SMALL_FRAME_CRF = 500_000, "8"
CLEAR = 255  # the entry of a GIF's palette that is transparent; FFmpeg needs the same one in every frame
LEAST_OPAQUE = 128  # the alpha from which a pixel shows in a GIF


def add_stream(
    sink: OutputContainer, suffix: str, first: ShownFrame, original: av.VideoStream | None
) -> av.VideoStream:
    """`original` is None for an animation."""
    frame = first.frame
    codec = CODECS.get(suffix) or ("libx265" if original and original.name == "hevc" else "libx264")
    options = dict(OPTIONS.get(codec, {}))
    if "crf" in options and frame.width * frame.height < SMALL_FRAME_PIXELS:
        options["crf"] = SMALL_FRAME_CRF
    stream = sink.add_stream(codec, original.guessed_rate if original else None, options)
    assert isinstance(stream, av.VideoStream) and frame.time_base, "its frames have times"
    context = stream.codec_context
    stream.time_base = context.time_base = frame.time_base
    if codec in ANIMATION_LAYOUTS:  # which can be neither turned nor stretched by a tag
        (context.height, context.width), context.pix_fmt = first.pixels.shape[:2], ANIMATION_LAYOUTS[codec]
        return stream
    context.width, context.height, context.pix_fmt = frame.width, frame.height, _layout(frame, context.codec)
    if original and original.sample_aspect_ratio:
        context.sample_aspect_ratio = original.sample_aspect_ratio
    if original and is_planar(frame):
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(context, tag, getattr(original.codec_context, tag))
    if first.rotation:
        stream.set_display_rotation(first.rotation)
    if codec == "libx265" and suffix != ".mkv":
        context.codec_tag = "hvc1"  # the only kind that Apple's players open
    return stream


def encode(stream: av.VideoStream, shown: ShownFrame) -> list[av.Packet]:
    frame = shown.frame
    if stream.codec_context.name in ANIMATION_LAYOUTS:
        image = Image.fromarray(shown.pixels if is_planar(frame) else frame.to_ndarray()).convert("RGBA")
        if stream.format.name == "pal8":
            frame = _with_palette(image, shown)
        else:
            frame = av.VideoFrame.from_ndarray(np.asarray(image), "rgba")
        frame.pts, frame.time_base, frame.duration = (
            shown.frame.pts,
            shown.frame.time_base,
            shown.frame.duration,
        )
    frame.pict_type = PictureType.NONE  # or the encoder would copy the original's choice of key frames
    packets = stream.encode(frame)
    if stream.codec_context.name == "gif":  # whose encoder gives each frame at once, without its delay
        packets[0].duration = frame.duration
    return packets


def _layout(frame: av.VideoFrame, codec: av.Codec) -> str:
    own = frame.format.name.replace("yuvj", "yuv")
    if codec.name != "libvpx-vp9" and (frame.width % 2 or frame.height % 2):  # which H.264 cannot subsample
        return "yuv444p10le" if frame.format.components[0].bits > 8 else "yuv444p"
    return own if is_planar(frame) and own in {f.name for f in codec.video_formats or ()} else "yuv420p"


def _with_palette(image: Image.Image, shown: ShownFrame) -> av.VideoFrame:
    """Of the colours that the frame had before, so that only the changed pixels move."""
    after = np.asarray(image)
    before = after if shown.original is None else shown.original
    own = Image.fromarray(before[..., :3]).quantize(CLEAR, dither=Image.Dither.NONE)
    nearest = image.convert("RGB").quantize(palette=own, dither=Image.Dither.NONE)
    indices = np.where((after != before).any(2), np.asarray(nearest), np.asarray(own))
    indices[after[..., 3] < LEAST_OPAQUE] = CLEAR
    palette, colours = np.full((CLEAR + 1, 4), 255, np.uint8), np.reshape(own.getpalette() or (), (-1, 3))
    palette[: len(colours), 1:], palette[CLEAR] = colours, 0  # alpha comes first
    return av.VideoFrame.from_ndarray((indices, palette), "pal8")  # type: ignore[arg-type]
