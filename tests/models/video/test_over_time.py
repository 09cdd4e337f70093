"""Gaps, smoothing, fades and steadying, on made-up tracks."""

import io
import tracemalloc
from tempfile import TemporaryFile

import av
import cv2
import numpy as np
import pytest

from afs_models.faces.detection import Detection
from afs_models.geometry.square import Square
from afs_models.media.video_frame import ShownFrame
from afs_models.video.drafts import Draft, DraftFace
from afs_models.video.jobs import KeyRender
from afs_models.video.morph import Morph
from afs_models.video.people import People, Track
from afs_models.video.placing import Placing
from afs_models.video.steadying import Steadier
from afs_models.video.swapping import Swapping
from afs_models.video.timeline import Appearance, Moment, Timeline
from tests.support.clips import TICK

MESH = np.random.default_rng(0).random((468, 3), np.float32) * 100
SQUARE = Square(32 + 32j, 64)
TEXTURE = cv2.GaussianBlur(np.random.default_rng(0).random((64, 96, 1), np.float32), (0, 0), 2)[..., None]
SKIN = np.uint8(120 + 400 * (TEXTURE - 0.5)).repeat(3, 2)


def placing(meshes, cuts=(), file=None):
    """Of one person at 25 frames a second, with a key in every fifth. A mesh of None cannot be swapped."""
    timeline = Timeline(file or io.BytesIO())
    for n, mesh in enumerate(meshes):
        code = np.full((18, 512), n, np.float16) if n % 5 == 0 and mesh is not None else None
        face = Appearance(0, Detection.of_mesh(MESH), mesh, [], None, code)
        timeline.append(Moment(n / 25, sum(n >= cut for cut in cuts), [face]))
    people = People([Track(frames=1)])
    return Placing(timeline, people), people.everyone[0]


def meshes_of(places, person):
    return [
        (placed := places.placed(n, [person]).get(person)) and placed.mesh
        for n in range(len(places.timeline))
    ]


def frame_of(number, pixels):
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
    frame.pts, frame.time_base = 40 * number, TICK
    return ShownFrame(frame, number)


def face_of(change):
    return DraftFace(np.full((64, 64, 3), change, np.int16), (0, 0), None, SQUARE)


def test_a_short_gap_is_bridged_but_not_a_long_one_or_one_at_a_cut():
    gaps = {2, 3, *range(11, 15), 19}
    meshes = meshes_of(*placing([None if n in gaps else MESH + 10 * n for n in range(22)], cuts=[20]))
    assert [n for n, mesh in enumerate(meshes) if mesh is None] == [11, 12, 13, 14, 19]
    assert meshes[2] == pytest.approx(MESH + 20, abs=0.01)


def test_smoothing_takes_out_jitter_without_lag_and_leaves_a_blink():
    true = np.array([MESH + 0.5 * n for n in range(20)])
    true[10, :20, 1] += 8
    jitter = np.random.default_rng(1).normal(0, 0.3, true.shape).astype(np.float32)
    errors = (np.array(meshes_of(*placing(true + jitter))) - true)[3:-3]
    assert errors.std() < 0.2 and abs(errors.mean()) < 0.01 and abs(errors[7, :20, 1].mean()) < 0.3


def test_a_frame_lies_between_the_keys_of_its_shot_whose_codes_do_not_lag():
    places, person = placing([MESH] * 20, cuts=[15])
    between, before_cut = (places.placed(n, [person])[person] for n in (7, 13))
    assert (between.keys, between.share, before_cut.keys) == ((5, 10), pytest.approx(0.4), (10, 10))
    assert places.key(5, person)[0] == pytest.approx(5)


def test_a_face_fades_out_before_it_cannot_be_swapped_and_in_after():
    turned = range(5, 10)
    places, person = placing([None if n in turned else MESH for n in range(15)])
    grey = np.full((64, 64, 3), 100, np.uint8)
    drafts = (Draft(frame_of(n, grey), {} if n in turned else {person: face_of(60)}) for n in range(15))
    finished = list(Swapping(places, [person], 1, np.empty((0, 128), np.float32))(drafts))
    assert [frame.pixels[32, 32, 0] - 100 for frame, _ in finished] == [
        60,
        60,
        48,
        32,
        16,
        *[0] * 5,
        16,
        32,
        48,
        60,
        60,
    ]
    assert [n for n, (_, missed) in enumerate(finished) if missed] == list(turned)


def test_flicker_on_a_moving_face_is_damped_but_a_change_of_the_original_is_followed_at_once():
    steadier, person = Steadier(), object()
    changes = [
        steadier.steadied(frame_of(n, SKIN[:, n : n + 64]), person, face_of(20 + 4 * (-1) ** n))[
            16:48, 16:48
        ].mean()
        for n in range(10)
    ]
    assert np.ptp(changes[6:]) < 3
    assert steadier.steadied(frame_of(10, SKIN[:, 10:74] // 2), person, face_of(-30)) == pytest.approx(
        -30, abs=0.1
    )


def test_a_morph_moves_a_feature_and_does_not_show_it_twice():
    def render(x):
        frame = cv2.circle(np.zeros((128, 128, 3), np.uint8), (x, 64), 2, (255,) * 3, -1)
        return KeyRender(frame, MESH + np.float32([x - 50, 14, 0]), None)

    frame, mesh = Morph(render(60), render(68)).at(0.25)
    assert (
        frame[64, 62, 0] > 250 and frame[64, 68, 0] == 0 and mesh == pytest.approx(render(62).mesh, abs=0.01)
    )


def test_what_is_known_of_each_frame_stays_out_of_memory():
    def peak(count):
        with TemporaryFile() as file:
            tracemalloc.start()
            places, _ = placing((MESH + n for n in range(count)), file=file)
            places.mean_codes()
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(1200) < 1.1 * peak(300)
