"""In a video, as in a photo, a disguise must pass two networks. One that does not is hidden, without flicker."""

from itertools import chain, repeat

import numpy as np
import pytest

import afs
from afs_models.operations import disguises
from afs_models.video import trials, verdicts
from tests.support.clips import read_clip, write_clip
from tests.support.pictures import pixels, scene

FACE = (70, 90, 130, 170)
RESEMBLANCE = "afs_models.stages.scoring.resemblance"
NEARLY = 0.25  # a resemblance that one frame may have, but not a person's frames on average


@pytest.fixture(scope="module")
def frame(faces):
    return scene((400, 240), (faces[1], 200, 0, 20))


@pytest.mark.parametrize(
    "blinded",
    [{"verdicts.DISGUISED": 0}, {"verdicts.MOST_FRAME_RESEMBLANCE": 1, "trials.MOST_RESEMBLANCE": 1}],
    ids=["dlib", "identity network"],
)
def test_someone_whom_either_network_recognises_is_hidden_throughout(
    local, frame, tmp_path, monkeypatch, blinded
):
    for name, limit in blinded.items():
        monkeypatch.setattr(f"afs_models.video.{name}", limit)
    monkeypatch.setattr(trials, "TRIES", [((0, 1), False)])  # the person's own identity
    clip, out = write_clip(tmp_path / "clip.mp4", [frame] * 2), tmp_path / "out.mp4"
    assert local.anonymize_video(clip, out).not_swapped == [(0, pytest.approx(0.1))]
    assert all(np.abs(np.diff(pixels(shown.crop(FACE)), axis=0)).max() < 12 for shown in read_clip(out))


def test_another_stranger_is_tried_unless_the_cast_has_one(local, frame, tmp_path, monkeypatch):
    seeds, cast = iter([11, 12]), afs.Cast()

    async def choose_stranger(*_):
        return next(seeds)

    monkeypatch.setattr(verdicts, "DISGUISED", 0)  # as these strangers were not chosen to suit
    monkeypatch.setattr(disguises, "choose_stranger", choose_stranger)
    clip = write_clip(tmp_path / "clip.mp4", [frame])
    for resemblances, hidden in ((chain([NEARLY] * 2, repeat(0)), []), (repeat(NEARLY), [(0, 0)])):
        monkeypatch.setattr(RESEMBLANCE, lambda *_, values=resemblances: next(values))
        assert local.anonymize_video(clip, tmp_path / "out.mp4", cast=cast).not_swapped == hidden
        assert [alias.seed for alias in cast.aliases] == [12]


def test_a_frame_that_fails_by_itself_is_hidden_and_so_is_the_next_second(
    local, frame, tmp_path, monkeypatch
):
    marked = frame.copy()
    marked.paste("blue", (10, 30, 26, 46))

    def resemblance(network, pictures, *_):
        return 0.9 if (pictures[0][..., 2].astype(int) - pictures[0][..., 0]).max() > 200 else 0

    monkeypatch.setattr(RESEMBLANCE, resemblance)
    clip = write_clip(tmp_path / "clip.mp4", [frame, marked, *[frame] * 3], times=[0, 100, 200, 900, 1300])
    assert local.anonymize_video(clip, tmp_path / "out.mp4").not_swapped == [pytest.approx((0.1, 0.9))]
