"""Anonymising, for someone who must publish the result."""

from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

import afs
from afs_models.errors import InvalidInputError, NoFaceError
from afs_models.geometry.landmarks import LEFT_EYE, OVAL, RIGHT_EYE
from afs_models.operations import anonymize, strangers
from tests.support.hard_faces import masked, mesh_of, turned
from tests.support.pictures import difference, pixels, scene


@pytest.fixture(autouse=True)
def seeded_strangers(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(strangers.secrets, "randbelow", lambda limit: int(rng.integers(limit)))


@pytest.fixture(scope="module")
def group(faces):
    return scene((1000, 560), (faces[1], 500, 0, 30), (faces[2], 380, 580, 100))


def apart(a, b):
    return np.linalg.norm(a.latent.embedding - b.latent.embedding)


def actions(result):
    return [(face.action, face.reason) for face in result.report]


def test_each_person_becomes_one_stranger_across_photos(local, group, portraits):
    cast = afs.Cast()
    result = local.anonymize(group, cast)
    assert actions(result) == [("swapped", "")] * 2
    real, seen = local.find(group), local.find(result)
    assert all(apart(before, after) > 0.6 for before, after in zip(real, seen, strict=True))
    [again], [afresh] = (local.find(local.anonymize(portraits[1], c)) for c in (cast, afs.Cast()))
    assert len(cast.aliases) == 2
    assert apart(again, seen[0]) < 0.4 < apart(again, seen[1])
    assert apart(afresh, seen[0]) > apart(again, seen[0]) + 0.1


def test_a_cast_crosses_the_wire(remote, group, portraits):
    cast = afs.Cast()
    for photo in (group, portraits[1]):
        remote.anonymize(photo, cast)
    assert len(cast.aliases) == 2


def test_the_eyes_are_replaced_even_behind_glasses(local):
    photo = local.sample(26).image.resize((512, 512))  # who wears thick black frames
    result, mesh = local.anonymize(photo, matte=True), mesh_of(local, photo)
    assert actions(result) == [("swapped", "")]
    for eye in (LEFT_EYE, RIGHT_EYE):
        assert result.matte.getpixel(tuple(mesh[eye, :2].mean(0).astype(int))) > 230


@pytest.mark.parametrize("blind", [{}, {"DISGUISED": 0}, {"MOST_RESEMBLANCE": 1}])
def test_a_face_that_either_network_still_recognises_is_hidden(local, portraits, monkeypatch, blind):
    for name, limit in blind.items():
        monkeypatch.setattr(anonymize, name, limit)
    monkeypatch.setattr(anonymize, "DISGUISES", [(0, 1)])  # the person's own identity
    result = local.anonymize(portraits[1])
    assert actions(result) == [("hidden", "STILL_RECOGNISED")] and not result.faces
    assert not [face for face in local.detect(result) if not face.problem]


def test_what_cannot_be_replaced_is_hidden_and_says_why(engine, local, faces):
    image = faces[3].resize((400, 400))
    mesh = mesh_of(local, image)
    placed = (
        (masked(image, mesh, "black"), 400, 0, 0),
        (turned(image, mesh, 90), 300, 420, 0),
        (image, 40, 750, 50),
    )
    result = engine.anonymize(scene((820, 400), *placed))
    assert actions(result) == [("hidden", f"FACE_{why}") for why in ("COVERED", "TURNED", "TOO_SMALL")]


def test_a_face_that_the_edge_cuts_in_half_is_not_left(local, faces):
    photo = scene((900, 600), (faces[1], 400, 100, 100), (faces[3], 400, 700, 100))
    result, half = local.anonymize(photo), (810, 260, 900, 440)
    assert len(result.report) == 2 and difference(result.image.crop(half), photo.crop(half)) > 5


@pytest.mark.parametrize("mode", ["blur", "pixelate", "solid"])
def test_hiding_covers_the_face_softly_and_keeps_none_of_its_detail(engine, local, portraits, mode):
    photo = Image.open(portraits[1])
    result, mesh = engine.anonymize(photo, mode=mode, matte=True), mesh_of(local, photo)
    matte, (x, y) = np.asarray(result.matte), mesh[OVAL, :2].T.astype(int)
    assert actions(result) == [("hidden", "")] and (matte[y, x] == 255).all()
    assert (pixels(result.image)[matte == 0] == pixels(photo)[matte == 0]).all()
    left, top, _, _ = result.blurred[0]
    assert matte[top + 2, left + 2] < 128 and np.abs(np.diff(matte.astype(int))).max() < 30
    face = np.s_[y.min() + 40 : y.max() - 40, x.min() + 40 : x.max() - 40, 1]
    before, after = (np.diff(pixels(image)[face]).ravel() for image in (photo, result.image))
    assert abs(before @ after) < 0.1 * (before @ before)
    colours = len(np.unique(pixels(result.image)[face]))
    assert {"solid": colours == 1, "pixelate": 1 < colours <= 25, "blur": colours > 25}[mode]


@pytest.mark.parametrize(("mode", "action"), [("swap", "swapped"), ("solid", "hidden")])
def test_those_who_agreed_are_kept_and_boxes_are_hidden(engine, group, portraits, mode, action):
    result = engine.anonymize(
        group, mode=mode, keep=[portraits[2], portraits[3]], boxes=[(900, 10, 1200, 40)]
    )
    assert [(f.index, f.action) for f in result.report] == [(0, action), (1, "kept"), (None, "hidden")]
    assert result.report[2].box == (900, 10, 1000, 40)
    assert difference(*(image.crop((580, 100, 960, 480)) for image in (result.image, group))) == 0
    assert (
        np.asarray(engine.anonymize(group, mode="solid", boxes=[(0, 0, 9, 9)], matte=True).matte)[:9, :9]
        == 255
    ).all()


def test_a_lookalike_of_someone_kept_is_not_shown_too(local, faces, portraits):
    twins = scene((800, 400), (faces[2], 400, 0, 0), (faces[2], 300, 450, 50))
    result = local.anonymize(twins, mode="blur", keep=portraits[2])
    assert sorted(face.action for face in result.report) == ["hidden", "kept"]


def test_bad_requests_name_their_cause(engine, portraits, blank):
    cases = [
        ({"mode": "smudge"}, "one of swap, blur, pixelate, solid"),
        ({"boxes": [(9, 9, 9, 20)]}, "must not be empty"),
        ({"boxes": [(-1, 0, 9, 9)]}, "four whole numbers"),
        ({"boxes": [(700, 0, 800, 9)], "mode": "solid"}, "outside the photo"),
        ({"boxes": [(0, 0, 9, 9)] * 1001}, "limit of 1,000"),
        ({"keep": blank}, r"no-face\.png: no face"),
        ({"keep": np.zeros((18, 512))}, "names nobody"),
    ]
    for arguments, cause in cases:
        with pytest.raises(InvalidInputError, match=cause):
            engine.anonymize(portraits[0], **arguments)
    with pytest.raises(NoFaceError):
        engine.anonymize(blank)
    assert engine.anonymize(blank, boxes=[(0, 0, 9, 9)]).blurred == [(0, 0, 9, 9)]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, text):
        self.text += text


def test_a_second_try_for_one_face_leaves_the_others_as_they_were(local, group, monkeypatch):
    cast, tries = afs.Cast(), []

    def recognised(face, person, last):
        tries.append(face.index)
        return face.index == 0 and not last

    monkeypatch.setattr(anonymize, "_is_recognised", lambda *_, **__: False)
    at_once = local.anonymize(group, cast)
    monkeypatch.setattr(anonymize, "_is_recognised", recognised)
    retried = local.anonymize(group, cast)
    assert tries == [0, 1, 0, 0] and actions(retried) == [("swapped", "")] * 2
    assert [face.box for face in retried.faces] == [face.box for face in at_once.faces]
    first, second = (difference(retried.image.crop(f.box), at_once.image.crop(f.box)) for f in at_once.faces)
    assert first > 1 and second == 0
