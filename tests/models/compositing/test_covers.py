"""What belongs to the target stays: things in front of the face, and its light, tone and focus."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from tests.support.pictures import difference, pixels, psnr, scene

INNER_FACE = (235, 290, 385, 500)  # of a portrait


def test_glasses_stay_whole_and_the_brows_behind_them_are_swapped(local, portraits):
    target = local.sample(26, format="png")  # who wears thick black frames
    result = local.swap(portraits[0], target, matte=True)
    before, after = (pixels(image)[440:560, 300:720].mean(2) for image in (target.image, result.image))
    assert (before < 25).mean() > 0.05 and (after[before < 25] < 35).mean() > 0.98
    assert np.asarray(result.matte)[405:430, 360:660].mean() > 200  # below her fringe


def test_a_fringe_stays_in_front(local, portraits):
    target = local.sample(359, format="png")
    result = local.swap(portraits[2], target, matte=True)
    before, after = (pixels(image)[330:380, 400:620].mean(2) for image in (target.image, result.image))
    assert (before < 60).mean() > 0.3 and np.abs(after - before)[before < 60].mean() < 20  # skin is 80 off
    assert np.asarray(result.matte)[560:620, 350:420].min() > 240


@pytest.fixture(scope="module")
def plain(local, portraits):
    source, target = local.invert(portraits[0]), Image.open(portraits[1])
    return source, target, local.swap(source, target).image


def fingers(draw, skin):
    for n in range(3):
        draw.rounded_rectangle((225 + 34 * n, 400 + 12 * n, 257 + 34 * n, 700), 16, skin, (120, 75, 60), 2)
    return 240, 450, 312, 500


def lolly(draw, skin):
    draw.ellipse((290, 440, 360, 510), (60, 170, 80))
    return 305, 455, 345, 495


def strand(draw, skin):
    draw.line((350, 150, 350, 480), (50, 35, 25), 7)
    return 349, 380, 352, 430


@pytest.mark.parametrize("occluder", [fingers, lolly, strand])
def test_an_occluder_stays_in_front_and_stains_nothing(local, plain, occluder):
    source, target, swap = plain
    covered, wanted = target.copy(), swap.copy()
    inside, _ = (occluder(ImageDraw.Draw(image), target.getpixel((250, 410))) for image in (covered, wanted))
    result = local.swap(source, covered).image
    assert difference(result.crop(inside), covered.crop(inside)) < 1.5
    assert difference(result.crop(INNER_FACE), wanted.crop(INNER_FACE)) < 0.6 * difference(
        covered.crop(INNER_FACE), wanted.crop(INNER_FACE)
    )


ACROSS = np.add.outer(np.arange(640) / 2, np.arange(600))[..., None]
CHANGES = {
    "hard shadow": lambda p: p * np.where(ACROSS > 510, 0.5, 1),
    "blinds": lambda p: p * np.where(ACROSS % 70 > 35, 0.6, 1),
    "sepia": lambda p: p.mean(2, keepdims=True) * [1, 0.9, 0.7],
    "blur": lambda p: pixels(Image.fromarray(p.astype(np.uint8)).filter(ImageFilter.GaussianBlur(3))),
    "grain": lambda p: (
        p + cv2.GaussianBlur(np.random.default_rng(0).normal(0, 25, (640, 600)), (0, 0), 0.7)[..., None]
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_swap_of_an_altered_target_is_the_altered_swap(local, plain, name):
    source, *pair = plain
    target, wanted = (Image.fromarray(CHANGES[name](pixels(p)).clip(0, 255).astype(np.uint8)) for p in pair)
    result, target, wanted = (p.crop(INNER_FACE) for p in (local.swap(source, target).image, target, wanted))
    assert difference(result, wanted) < (0.95 if name == "blinds" else 0.6) * difference(target, wanted)
    if name == "sepia":  # no pink lips
        red, green, _ = pixels(result).reshape(-1, 3).T
        assert np.percentile(np.abs(red - green / 0.9), 99.5) < 3


def test_a_large_face_from_the_preview_is_within_40_db_of_the_generators(
    exact, faces, portraits, monkeypatch
):
    photo = scene((1000, 1000), (faces[1], 950, 20, 20))
    quick = exact.swap(portraits[0], photo)
    monkeypatch.setattr("afs_models.rendering.generated.SERVES_UP_TO", {})
    plain, box = exact.swap(portraits[0], photo), quick.faces[0].box
    assert 40 < psnr(quick.image.crop(box), plain.image.crop(box)) < 60
