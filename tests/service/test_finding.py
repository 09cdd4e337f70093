"""Every face is found, and one that cannot be swapped well is refused with its reason."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from afs.bench.inputs import jpeg, portrait
from afs_models.errors import (
    FaceCoveredError,
    FaceTurnedError,
    FaceUnclearError,
    InvalidInputError,
    NoFaceError,
)
from afs_models.rendering.renderer import Render
from tests.support.hard_faces import head, masked, mesh_of, turned
from tests.support.pictures import pixels, scene


@pytest.fixture(scope="module")
def heads(local, faces):
    """Each face at 400 px, with its mesh."""
    return [(image := face.resize((400, 400), Image.LANCZOS), mesh_of(local, image)) for face in faces]


@pytest.fixture(scope="module")
def source(local, portraits):
    return local.invert(portraits[0])


def holds(box, x, y):
    return box.left < x < box.right and box.top < y < box.bottom


def test_the_detector_gives_what_opencv_gives_with_its_makers_weights(exact):
    view = np.asarray(exact.sample(18).image.resize((160, 160), Image.BOX))
    [guesses] = exact.stages.inversion.finder.detector._guess([view])
    best = guesses.scores.argmax()
    keypoints = [[57.56, 75.86], [101.48, 75.84], [82.44, 100.32], [59.09, 119.92], [96.65, 119.73]]
    np.testing.assert_allclose(guesses.keypoints[best], keypoints, atol=0.5)
    np.testing.assert_allclose(guesses.boxes[best], [73.47, 90.35, 93.15, 129.82], atol=1)
    assert guesses.scores[best] == pytest.approx(0.93, abs=0.01)


def test_faces_of_20_px_are_found_at_any_angle_and_in_profile(engine, heads):
    small = [image.rotate(45 * n, Image.BICUBIC, fillcolor="grey") for n, (image, _) in enumerate(heads * 2)]
    small += [turned(*each, 80) for each in heads]
    places = [(60 + 110 * n, 60 + 55 * n) for n in range(len(small))]  # some lie across the edges of tiles
    photo = scene(
        (1400, 900),
        (heads[0][0], 400, 0, 500),
        *((f, 36, x, y) for f, (x, y) in zip(small, places, strict=True)),
    )
    found = engine.detect(photo)
    assert len(found) == 13 and holds(found[0].box, 200, 720)
    assert all(any(holds(face.box, x + 18, y + 18) for face in found) for x, y in places)


def test_a_large_face_is_one_face_and_an_ear_is_none(local):
    for seed in (209, 213, 240):
        assert [face.problem for face in local.detect(jpeg(portrait(local.sample(seed).image)))] == [""]


def test_pictures_of_no_person_get_few_boxes_and_are_never_swapped(local, source):
    rng, pictures = np.random.default_rng(0), []
    for n in range(8):
        noise = rng.integers(0, 256, (8 * (n + 1), 8 * (n + 1), 3), np.uint8) // [1, 1 + n % 2, 1 + n % 3]
        pictures.append(Image.fromarray(noise.astype(np.uint8)).resize((400, 400), Image.BICUBIC))
        ImageDraw.Draw(pictures[-1]).text(
            (20, 60), "OXO 808\nö Ü @", font=ImageFont.load_default(12 * n + 12)
        )
    assert sum(len(local.detect(picture)) for picture in pictures) <= 2
    for picture in pictures:
        with pytest.raises(NoFaceError):
            local.swap(source, picture)


def test_a_profile_or_a_masked_face_is_refused_as_target_and_as_source(engine, source, heads):
    cases = [
        (turned(*heads[3], 90), FaceTurnedError, "too far turned"),
        (masked(*heads[1], (25, 25, 28)), FaceCoveredError, "too covered"),
    ]
    for photo, kind, cause in cases:
        for role, pair in (("target", (source, photo)), ("source", (photo, source))):
            with pytest.raises(kind, match=f"{role}: the face is {cause}"):
                engine.swap(*pair)


def test_no_face_is_drawn_upside_down_on_a_masked_persons_brow(local, source, heads):
    for image, mesh in heads:
        dark = masked(image.point(lambda level: level // 2), mesh, (25, 25, 28)).resize((200, 200))
        for photo in (dark, dark.rotate(180)):
            with pytest.raises(NoFaceError):
                local.swap(source, photo)


@pytest.mark.parametrize("kind", ["skin-coloured", "striped", "printed"])
def test_other_masks_are_seen_too(local, heads, kind):
    image, mesh = heads[1]
    y, x = np.mgrid[:400, :400, :1][:2]
    cloth = {
        "skin-coloured": np.array([215, 165, 145]) + 0 * y,
        "striped": np.array([120, 180, 220]) * (1 - 0.3 * (y % 30 > 22)),
        "printed": np.array([215, 165, 145]) * (1 - 0.6 * ((x // 14 + y // 14) % 2)),
    }[kind]
    where = masked(Image.new("L", image.size), mesh, 255)
    [face] = local.detect(Image.composite(Image.fromarray(cloth.astype(np.uint8)), image, where))
    assert face.problem in ("FACE_COVERED", "FACE_UNCLEAR")


def test_what_is_merely_hard_is_still_swapped(local, source, heads):
    image, mesh = heads[2]
    shades, biscuit = image.copy(), image.copy()
    for x, y in mesh[[159, 386], :2]:
        ImageDraw.Draw(shades).ellipse((x - 45, y - 25, x + 45, y + 40), (22, 20, 20))
    ImageDraw.Draw(biscuit).circle(mesh[14, :2].tolist(), 35, (205, 160, 105))
    blinds = 0.75 + 0.25 * np.tanh(3 * np.sin(np.arange(400) / 11))[:, None, None]
    lit = Image.fromarray((pixels(image) * blinds * [0.5, 0.6, 1]).astype(np.uint8))
    for photo in (turned(image, mesh, 40), shades, biscuit, lit, image.filter(ImageFilter.GaussianBlur(3))):
        assert [face.action for face in local.swap(source, photo).report] == ["swapped"]


def test_with_all_faces_the_others_are_swapped_and_the_bad_one_is_named(engine, source, heads):
    photo = scene((800, 400), (masked(*heads[1], "black"), 400, 0, 0), (heads[2][0], 300, 450, 50))
    result = engine.swap(source, photo, face="all")
    assert [(f.index, f.action, f.reason) for f in result.report] == [
        (0, "skipped", "FACE_COVERED"),
        (1, "swapped", ""),
    ]
    assert [face.index for face in result.faces] == [1]
    assert (pixels(result.image)[:, :400] == pixels(photo)[:, :400]).all()
    with pytest.raises(FaceCoveredError, match="face 0 is too covered; choose another"):
        engine.swap(source, photo)
    assert engine.swap(source, photo, face=engine.detect(photo)[1]).faces[0].index == 1


def test_a_result_that_is_no_face_is_never_returned(local, source, heads, monkeypatch):
    """The larger face's render is substituted by one that lies beside its mesh."""
    real = Render.of

    def broken(frame, code, side, fitter):
        render = real(frame, code, side, fitter)
        return (
            Render(np.roll(render.frame, len(render.frame) // 6, 1), render.mesh, code)
            if side > 300
            else render
        )

    monkeypatch.setattr(Render, "of", broken)
    photo = scene((700, 400), (heads[1][0], 400, 0, 0), (heads[2][0], 250, 430, 50))
    with pytest.raises((FaceUnclearError, FaceCoveredError)):
        local.swap(source, photo)
    result = local.swap(source, photo, face="all")
    assert [face.action for face in result.report] == ["skipped", "swapped"]
    assert (pixels(result.image)[:, :400] == pixels(photo)[:, :400]).all()


@pytest.mark.parametrize("gap", [190, 170])
def test_no_pixel_of_a_neighbour_changes(local, source, heads, gap):
    photo, front = scene((650, 400), (heads[3][0], 400, 0, 0)), head(*heads[1])
    photo.paste(front, (gap, 0), front)
    behind, _ = sorted(local.detect(photo), key=lambda face: face.box.left)
    changed = (pixels(local.swap(source, photo, face=behind).image) != pixels(photo)).any(2)
    assert changed.sum() > 10_000
    assert not changed[:, gap : gap + 400][np.asarray(front.getchannel("A")) > 0].any()


@pytest.mark.parametrize("gap", [135, 95])  # a face is 200 px wide
def test_a_face_half_behind_another_is_found(local, heads, gap):
    for back, front in ((0, 1), (1, 2), (2, 3), (3, 0)):
        photo, cut = scene((600, 400), (heads[back][0], 400, 0, 0)), head(*heads[front])
        photo.paste(cut, (gap, 0), cut)
        assert len(local.detect(photo)) == 2


def test_the_detect_command(cli, heads, blank, tmp_path):
    scene((800, 400), (masked(*heads[1], "black"), 400, 0, 0), (heads[2][0], 300, 450, 50)).save(
        tmp_path / "two.png"
    )
    code, printed = cli("detect", tmp_path / "two.png", "--json", "--sheet", tmp_path / "sheet.png")
    first, second = json.loads(printed)
    assert code == 0 and (first["problem"], second["problem"]) == ("FACE_COVERED", "")
    assert Image.open(tmp_path / "sheet.png").getpixel(tuple(second["box"][:2])) == (0, 255, 0)
    assert cli("detect", blank, "--json") == (0, "[]\n")
    assert cli("detect", tmp_path / "two.png", "--json", "--threshold", 0.99) == (0, "[]\n")


@pytest.mark.parametrize("threshold", [0, 1.5, np.nan])
def test_a_bad_threshold_is_refused(engine, portraits, threshold):
    for call in (engine.detect, engine.anonymize):
        with pytest.raises(InvalidInputError, match="threshold is from"):
            call(portraits[0], threshold=threshold)
