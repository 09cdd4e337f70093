"""Photos of several people: listing them, choosing one, and putting a person on each."""

import json

import numpy as np
import pytest
from PIL import Image

import afs
from afs.storage.folder import FolderStore
from afs.storage.protected import ProtectedPeople
from afs_models.errors import FaceCoveredError, InvalidInputError, NoFaceError, ProtectedPersonError
from tests.support.pictures import encoded, pixels, scene

SIDE = 220


@pytest.fixture(scope="module")
def group(faces, tmp_path_factory):
    """Three faces of nearly one size, of which the last is the largest."""
    path = tmp_path_factory.mktemp("group") / "group.png"
    scene((3 * SIDE, 250), *((faces[1], SIDE - 10 + 5 * n, SIDE * n, 20 - 8 * n) for n in range(3))).save(
        path
    )
    return path


@pytest.fixture(scope="module")
def people(local, portraits):
    return [local.invert(portraits[n]) for n in (0, 2, 3)]


def columns(faces):
    return [face.box.left // SIDE for face in faces]


def changed(result, photo):
    change = pixels(result) != pixels(Image.open(photo))
    return [n for n in range(3) if change[:, n * SIDE : (n + 1) * SIDE].any()]


def test_a_detection_has_points_and_a_pose(engine, portraits, blank):
    photo = Image.open(portraits[0])
    [face], [mirrored] = engine.detect(photo), engine.detect(photo.transpose(Image.FLIP_LEFT_RIGHT))
    [tilted] = engine.detect(photo.rotate(-25, Image.BICUBIC))
    left_eye, right_eye, nose, left_corner, right_corner = face.points
    assert (
        face.box.left < left_eye.x < nose.x < right_eye.x < face.box.right and left_corner.x < right_corner.x
    )
    assert face.box.top < left_eye.y < nose.y < left_corner.y < face.box.bottom
    assert face.pose.yaw > 3 and mirrored.pose.yaw == pytest.approx(-face.pose.yaw, abs=5)
    assert tilted.pose.roll - face.pose.roll == pytest.approx(25, abs=3)
    assert engine.detect(blank) == []


def test_the_order_survives_a_resave_and_swaps_in_turn(local, group, people):
    assert columns(local.detect(encoded(Image.open(group), "jpeg", quality=40))) == [0, 1, 2]
    photo = group
    for rank, person in enumerate(people):
        photo = local.swap(person, photo, face=rank)
        assert changed(photo.image, group) == list(range(rank + 1))


def test_a_face_is_chosen_by_a_box_or_a_point(local, group, people):
    for place in ((330, 130), [255.5, -30, 410, 260], np.float32([300, 90, 360, 170])):
        assert columns(local.find(group, face=place)) == [1]
    refusals = {
        (1, 2, 3): "a point",
        (9, 9, 9, 9): "empty",
        (2, 2): "no face at",
        people[0]: "must be a picture",
    }
    for place, message in refusals.items():
        with pytest.raises(InvalidInputError, match=message):
            local.swap(people[0], group, face=place)


def test_each_source_goes_on_its_own_face(engine, local, group, people):
    found = engine.detect(group)
    result = engine.swap_many(zip(people, (found[2], found[0].points[2], 1), strict=True), group)
    assert [face.index for face in result.faces] == columns(result.faces) == [2, 0, 1]
    likeness = local.stages.inversion.recogniser.likeness
    seen = [[likeness(f.latent.embedding, person.embedding) for person in people] for f in local.find(result)]
    assert np.argmax(seen, 1).tolist() == [1, 2, 0]


def test_several_faces_are_all_swapped_or_none_is(local, group, people, monkeypatch):
    a, b, _ = people
    with pytest.raises(InvalidInputError, match="sources 1 and 2 are both for face 1"):
        local.swap_many([(a, 1), (b, (330, 130))], group)
    with pytest.raises(NoFaceError, match="no face 3"):
        local.swap_many([(a, 1), (b, 3)], group)
    for pairs in ([], [a], [(a, "all")], [(a, None)]):
        with pytest.raises(InvalidInputError, match="source"):
            local.swap_many(pairs, group)
    monkeypatch.setattr("afs_models.operations.pipeline.fault", lambda face: face.index and FaceCoveredError)
    with pytest.raises(FaceCoveredError, match="face 2"):
        local.swap_many([(a, 0), (b, 2)], group)


def test_a_protected_person_blocks_nobody_else(local, faces, portraits, people, home, tmp_path):
    scene((3 * SIDE, 250), (faces[2], 240, 0, 0), (faces[1], 200, 2 * SIDE, 20)).save(
        photo := tmp_path / "two.png"
    )
    local.protect("grace", [portraits[2]])
    try:
        protected, other = local.detect(photo)
        assert [face.index for face in local.find(photo)] == [1]
        assert changed(local.swap(people[0], photo, face=other).image, photo) == [2]
        result = local.swap(people[0], photo, face="all")
        assert [(face.action, face.reason) for face in result.report] == [
            ("skipped", "PROTECTED_PERSON"),
            ("swapped", ""),
        ]
        assert changed(result.image, photo) == [2]
        for call in (
            lambda: local.swap_many([(people[0], other), (people[2], protected)], photo),
            lambda: local.swap(people[0], portraits[2], face="all"),
            lambda: local.edit(afs.Pick(photo, protected), {"yaw": 5}),
            lambda: local.create_face([portraits[0], portraits[2]]),
        ):
            with pytest.raises(ProtectedPersonError):
                call()
    finally:
        ProtectedPeople(FolderStore(home / "data")).remove("grace")


def test_the_commands_list_faces_and_take_their_places(cli, group, portraits, tmp_path):
    first, _, last = json.loads(cli("detect", group, "--json")[1])
    assert set(first["pose"]) == {"yaw", "pitch", "roll"}
    box, point = (",".join(map(str, place)) for place in (last["box"], first["points"][2]))
    arguments = [
        "swap-many",
        group,
        "-o",
        tmp_path / "out.png",
        "-s",
        portraits[0],
        "-f",
        box,
        "-s",
        portraits[2],
    ]
    assert "one --face for each" in cli(*arguments)[1]
    assert cli(*arguments, "-f", point)[0] == 0
    assert changed(Image.open(tmp_path / "out.png"), group) == [0, 2]
