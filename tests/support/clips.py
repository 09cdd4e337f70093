"""Writes and reads short videos of generated faces."""

import io
from fractions import Fraction

import av
import numpy as np

from tests.support.pictures import difference

TICK = Fraction(1, 1000)
SUBTITLE = "1\n00:00:00,100 --> 00:00:00,250\n{}\n"


def write_clip(
    path, images, *, times=None, codec="libx264", layout="yuv420p", sounds=0, rotation=0, words="", **tags
):
    """`times` are in milliseconds, and `tags` are attributes of the codec's context."""
    with (
        av.open(path, "w") as file,
        av.open(io.BytesIO(SUBTITLE.format(words).encode()), format="srt") as text,
    ):
        file.metadata["location"] = "+51.5000-000.1000/"
        options = {"crf": "14", "x265-params": "log-level=error", "deadline": "realtime"}
        video = file.add_stream(codec, 10, options, pix_fmt=layout, time_base=TICK)
        video.width, video.height = images[0].size
        for name, value in tags.items():
            setattr(video.codec_context, name, value)
        if rotation:
            video.set_display_rotation(rotation)
        tracks = [file.add_stream("aac", 8000, layout="mono") for _ in range(sounds)]
        if words:
            subtitles = file.add_stream_from_template(text.streams[0])
            (packet := next(text.demux())).stream = subtitles
            file.mux(packet)
        for image, time in zip(images, times or range(0, 100 * len(images), 100), strict=True):
            matrix = "ITU709" if tags.get("colorspace") == 1 else None
            frame = av.VideoFrame.from_image(image).reformat(
                format=layout, dst_colorspace=matrix, dst_color_range=tags.get("color_range", 0)
            )
            frame.pts, frame.time_base = time, TICK
            file.mux(video.encode(frame))
        file.mux(video.encode())
        for n, track in enumerate(tracks):
            tone = np.sin(np.arange(800 * len(images)) * (n + 1) / 5, dtype=np.float32)[None]
            sound = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            sound.sample_rate, sound.pts = 8000, 0
            file.mux([*track.encode(sound), *track.encode()])
    return path


def read_clip(path):
    with av.open(path) as file:
        return [frame.to_image() for frame in file.decode(video=0)]


def facts(path):
    """All that must survive a swap."""
    with av.open(path) as file:
        context, sound = file.streams.video[0].codec_context, {}
        times, rotations = [], set()
        for packet in file.demux():
            if packet.stream.type != "video":
                sound.setdefault(packet.stream.index, []).append((packet.pts, bytes(packet)))
                continue
            for frame in packet.decode():
                times.append(round(frame.time, 3))
                rotations.add(frame.rotation)
        names = ("width", "height", "pix_fmt", "colorspace", "color_primaries", "color_trc")
        shape = file.streams.video[0].sample_aspect_ratio or 1
        return [times, rotations, sound, shape, *(getattr(context, name) for name in names)]


def changes(before, after, box):
    """By how many levels each frame differs inside a box."""
    return [
        difference(a.crop(box), b.crop(box)) for a, b in zip(read_clip(before), read_clip(after), strict=True)
    ]


def changed(before, after, box):
    return [change > 4 for change in changes(before, after, box)]
