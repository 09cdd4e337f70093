"""Changes to a frame as it is shown land in the right samples, however it is stored."""

import io
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from afs_models.media import video_reader, video_writer
from afs_models.media.encode import COMPOSITE
from afs_models.media.video_frame import ShownFrame
from afs_models.video.stretches import stretches
from tests.support.clips import TICK, write_clip

LAYOUTS = st.sampled_from(["yuv420p", "yuvj420p", "yuv422p10le", "yuv444p", "rgba"])


def shown(pixels, layout="yuv420p", quarters=0, aspect=1):
    stored = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format=layout)
    stored.pts, stored.time_base = 0, TICK
    frame = ShownFrame(stored, 0, aspect)
    frame._quarters = quarters  # a frame's rotation can only come from a file
    return frame


@given(LAYOUTS, st.integers(0, 3), st.sampled_from([1, 4 / 3, 0.9]), st.integers(0, 25), st.integers(0, 25))
def test_a_change_shows_where_it_was_made_and_nowhere_else(layout, quarters, aspect, x, y):
    frame = shown(np.full((46, 52, 3), 100, np.uint8), layout, quarters, aspect)
    before, change = frame.pixels.astype(int), np.full((20, 16, 3), (40, -20, 10), np.float32)
    frame.add(change, (x, y))
    moved = frame.pixels - before
    assert np.abs(moved[y + 5 : y + 15, x + 5 : x + 11] - change[0, 0]).max() <= 3
    moved[max(y - 6, 0) : y + 26, max(x - 6, 0) : x + 22] = 0
    assert not moved.any()


@pytest.mark.parametrize("aspect", [1, 4 / 3])
def test_nothing_of_what_is_covered_stays_in_the_samples(aspect):
    frame = shown(np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8), aspect=aspect)
    frame.cover(np.full((32, 32, 3), 96, np.uint8), np.ones((32, 32), bool), (8, 8))
    assert np.ptp(frame.frame.to_ndarray()[12:36, 12:26]) == 0
    assert np.abs(frame.pixels[16:32, 16:32].astype(int) - 96).max() <= 2


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
@pytest.mark.parametrize("count", [1, 2])
def test_an_animation_of_a_turned_video_is_upright_and_marked_even_if_nothing_moves(tmp_path, suffix, count):
    clip = write_clip(tmp_path / "clip.mov", [Image.new("RGB", (64, 32), "teal")] * count, rotation=90)
    with clip.open("rb") as file:
        video_writer.rewrite(video_reader.read(file), output := io.BytesIO(), suffix, iter, None)
    with Image.open(output) as image:
        assert image.size == (32, 64) and image.convert("RGB").getpixel((5, 5)) == pytest.approx(
            (0, 128, 128), abs=4
        )
        assert COMPOSITE.encode() in (output.getvalue() if suffix == ".gif" else image.info["xmp"])


@pytest.mark.parametrize(
    ("height", "rate", "longest"), [(720, 30, 8), (2160, 30, 3), (240, 1e9, 30), (720, 1, 1)]
)
def test_a_stretch_is_bounded_and_never_spans_a_cut(height, rate, longest):
    size = SimpleNamespace(width=height * 16 // 9, height=height)
    frames = [SimpleNamespace(number=n, time=n / rate, frame=size) for n in range(100)]
    made = list(stretches(frames, lambda frame: frame.number == 41))
    assert [frame for stretch in made for frame in stretch] == frames
    assert max(map(len, made)) == longest and 41 in [stretch[0].number for stretch in made]
