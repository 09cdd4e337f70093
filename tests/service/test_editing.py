"""Named directions, each checked by a measure, in the generator's frame and pasted into a photo."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import afs
from afs_models.errors import InvalidInputError
from afs_models.faces.pose import pose_of, smile_of
from afs_models.packs.directions import checked_amounts
from tests.support.pictures import difference, pixels, scene


def face_length(mesh):
    """From between the eyes to the chin, over the eyes' span. It grows with age, and no label was made from it."""
    return np.linalg.norm(mesh[168] - mesh[152]) / np.linalg.norm(mesh[33] - mesh[263])


def measures(local, image):
    picture = np.asarray(image.convert("RGB"))
    mesh = local.stages.inversion.finder.find(picture).faces[0].mesh
    yaw, pitch, _ = pose_of(mesh)
    return {"age": np.log(face_length(mesh)), "smile": smile_of(mesh), "yaw": yaw, "pitch": pitch}


@pytest.fixture(scope="module")
def photo(faces):
    return scene((800, 420), (faces[1], 400, 20, 10))


# An amount, and the least that the measure must rise from its opposite to it.
STEPS = {"age": (20, 0.012), "smile": (0.7, 0.15), "yaw": (12, 14), "pitch": (10, 10)}


@pytest.mark.parametrize("pasted", [True, False])
@pytest.mark.parametrize("name", STEPS)
def test_each_direction_moves_its_own_measure(local, photo, name, pasted):
    amount, least = STEPS[name]
    results = [local.edit(photo, {name: sign * amount}, composite=pasted) for sign in (-1, 1)]
    less, more = (measures(local, result.image) for result in results)
    assert more[name] - less[name] > least
    for other in {"smile", "yaw", "pitch"} - {name}:
        assert abs(more[other] - less[other]) < 0.6 * STEPS[other][1]
    assert {result.image.size for result in results} == {photo.size if pasted else (1024, 1024)}
    assert not pasted or min(result.faces[0].likeness for result in results) > 0.6


def test_an_edit_changes_only_the_chosen_head(engine, faces):
    pair = scene((900, 300), (faces[0], 300, 170, 0), (faces[1], 280, 0, 10))
    own, other = sorted(engine.detect(pair), key=lambda face: face.box.left)
    moves = {"smile": 1, "yaw": -10}
    result = engine.edit(afs.Pick(pair, own), moves, matte=True)
    outside = np.asarray(result.matte) == 0
    assert outside[:, 450:].all() and (pixels(result.image)[outside] == pixels(pair)[outside]).all()
    assert all(outside[round(y), round(x)] for x, y in other.points)
    assert difference(result.image.crop(own.box), pair.crop(own.box)) > 5
    np.testing.assert_allclose(
        result.latent, engine.edit(engine.invert(pair, face=own), moves).latent, atol=0.02
    )


def test_an_edit_of_nothing_changes_nothing(local, photo):
    assert difference(local.edit(photo, dict.fromkeys(STEPS, 0)).image, photo) == 0


def test_an_edit_follows_the_photos_tone_and_lie(local, photo):
    grey, moves = photo.convert("L").convert("RGB"), {"smile": 1, "yaw": 10}
    upright, sideways = (local.edit(image, moves).image for image in (grey, grey.rotate(90, expand=True)))
    assert np.ptp(pixels(upright), axis=2).max() == 0
    assert difference(sideways.rotate(-90, expand=True), upright) < 0.4 * difference(grey, upright)


@pytest.mark.parametrize("box", [(150, 0, 420, 420), (130, 130, 320, 340)], ids=["at-border", "close-up"])
def test_a_cut_face_is_edited_with_no_dark_fringe(local, photo, box):
    cut = photo.crop(box)
    result = local.edit(cut, {"age": 20, "yaw": 10})
    assert (
        result.faces[0].likeness > 0.5 and pixels(result.image)[:, :4].mean() > pixels(cut)[:, :4].mean() - 15
    )


def test_no_teeth_are_drawn_on_what_covers_the_mouth(local, photo):
    covered, (*_, left, right) = photo.copy(), local.detect(photo)[0].points
    ImageDraw.Draw(covered).rounded_rectangle((left.x, left.y - 12, right.x, 420), 12, fill=(30, 60, 140))
    inside = (left.x + 12, left.y - 3, right.x - 12, left.y + 25)
    assert difference(local.edit(covered, {"smile": 1}).image.crop(inside), covered.crop(inside)) < 3


def test_the_command_edits_the_chosen_face_and_sweeps_each_move(cli, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo.save("photo.png")
    edit = [
        "edit",
        "photo.png",
        "-o",
        "out.png",
        "--face",
        "220,240",
        "--move",
        "pitch=8",
        "--move",
        "style:0=0.5",
    ]
    assert cli(*edit, "--layer", "layer.png", "--sheet", "sheet.jpg", "--steps", 2)[0] == 0
    layered = Image.alpha_composite(photo.convert("RGBA"), Image.open("layer.png"))
    assert difference(layered, Image.open("out.png")) < 0.1 < difference(photo, layered)
    assert Image.open("sheet.jpg").size == (2 * 256, 2 * 281)


def test_directions_say_what_they_do_and_how_far(engine, cli, photo):
    limits = {direction.name: direction.limit for direction in engine.named_directions()}
    assert set(limits) == set(STEPS) and "smile\tAdds a smile" in cli("directions")[1]
    for moves, message in (
        ({"hair": 1}, "they are age"),
        ({"age": np.nan}, "age is from"),
        ([afs.NamedMove("yaw", limits["yaw"])] * 2, "yaw is from"),
    ):
        with pytest.raises(InvalidInputError, match=message):
            engine.edit(photo, moves)
    with pytest.raises(InvalidInputError, match="only compact packs"):
        checked_amounts([afs.NamedMove("age", 1)], "paper-0")
