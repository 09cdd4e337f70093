"""How much of a swap is applied, what is returned with it, and how it is compressed."""

import io

import numpy as np
import pytest
from PIL import Image

from afs_models.errors import InvalidInputError
from tests.support.pictures import difference, encoded, pixels


@pytest.fixture(scope="module")
def photo(portraits):
    return Image.open(portraits[1]).reduce(2)


@pytest.fixture(scope="module")
def source(local, portraits):
    return local.invert(portraits[0])


@pytest.fixture(scope="module")
def full(local, source, photo):
    return local.swap(source, photo, matte=True)


@pytest.mark.parametrize("method", ["afs", "hires"])
def test_strength_runs_from_the_target_to_the_swap(local, source, photo, method):
    none, half, whole = (
        local.swap(source, photo, strength=s, matte=True, method=method) for s in (0, 0.5, 1)
    )
    assert difference(none.image, photo) == 0 and none.matte.getbbox() is None
    assert np.abs(2 * pixels(half.image) - pixels(photo) - pixels(whole.image)).max() <= 2
    assert none.faces[0].likeness < half.faces[0].likeness < whole.faces[0].likeness


def test_each_kind_of_mask_limits_the_swap(local, source, photo, full):
    left = np.zeros((photo.height, photo.width), bool)
    left[:, :155] = True
    brushed = Image.new("RGBA", photo.size)
    brushed.paste("black", (0, 0, 155, photo.height))
    for mask in (left, encoded(Image.fromarray(left)), brushed):
        result = local.swap(source, photo, mask=mask)
        assert (pixels(result.image) == np.where(left[..., None], pixels(full.image), pixels(photo))).all()


def test_regions_stay_the_targets_and_a_layer_gives_the_result(engine, source, photo, full):
    result = engine.swap(
        source,
        photo,
        keep_regions=["mouth", "eyes"],
        strength=0.9,
        mask=np.ones(photo.size[::-1]),
        layer=True,
    )
    left_eye, _, nose, left, right = engine.detect(photo)[0].points
    mouth = (left.x, min(left.y, right.y) - 4, right.x, max(left.y, right.y) + 4)
    for kept in (mouth, (left_eye.x - 8, left_eye.y - 5, left_eye.x + 8, left_eye.y + 5)):
        assert difference(result.image.crop(kept), photo.crop(kept)) < 0.1 * difference(
            full.image.crop(kept), photo.crop(kept)
        )
    assert result.layer.getpixel((round(nose.x), round(nose.y) - 8))[3] > 150
    assert (
        np.abs(
            pixels(Image.alpha_composite(photo.convert("RGBA"), result.layer)) - pixels(result.image)
        ).max()
        <= 1
    )
    assert result.source_type.encode() in result.layer_png


@pytest.mark.parametrize(
    "options, message",
    [
        ({"strength": 1.01}, "from 0 to 1"),
        ({"strength": np.nan}, "from 0 to 1"),
        ({"quality": 0}, "from 1 to 100"),
        ({"keep_regions": "ears"}, "one of mouth"),
        ({"mask": np.ones((9, 9))}, "the mask: .* 300 x 320"),
        ({"mask": np.full((320, 300), 255.0)}, "from 0 to 1"),
        ({"mask": b""}, "the mask: the file is empty"),
        ({"strength": 0.5, "composite": False}, "needs a photo"),
        ({"layer": True, "composite": False}, "needs a photo"),
    ],
)
def test_bad_options_name_the_cause(local, source, photo, options, message):
    with pytest.raises(InvalidInputError, match=message):
        local.swap(source, photo, **options)


def test_nobody_is_anonymised_in_part(local, photo):
    with pytest.raises(InvalidInputError, match="anonymising takes no strength"):
        local.anonymize(photo, keep_regions="eyes")


def test_a_jpeg_stays_as_it_was_compressed_unless_a_quality_is_set(engine, source, photo):
    def tables(data):
        return Image.open(io.BytesIO(data)).quantization

    target, coarse = (
        encoded(photo, "jpeg", quality=75, dpi=(300, 300)),
        tables(encoded(photo, "jpeg", quality=40)),
    )
    lossless = engine.swap(source, target)
    for data in (engine.swap(source, target, format="jpeg").data, lossless.encoded("jpeg")):
        assert tables(data) == tables(target) and len(data) < 1.1 * len(target)
        assert Image.open(io.BytesIO(data)).info["dpi"] == (300, 300)
    assert tables(engine.swap(source, target, quality=40).encoded("jpeg")) == coarse
    assert tables(lossless.encoded("jpeg", quality=40)) == coarse
    assert len(lossless.encoded("webp", quality=40)) < len(lossless.encoded("webp")) / 2


def test_the_command_takes_them_all(cli, portraits, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo.save("target.png")
    Image.new("L", photo.size, 128).save("mask.png")
    options = ["--strength", 0.5, "--mask", "mask.png", "--keep-region", "mouth", "--quality", 40]
    swap = ["swap", portraits[0], "target.png", "-o", "out.jpg", *options]
    assert cli(*swap, "--matte", "matte.png", "--layer", "layer.png")[0] == 0
    assert 55 < Image.open("matte.png").getextrema()[1] <= 65 and Image.open("layer.png").mode == "RGBA"
    assert Image.open("out.jpg").quantization[0][0] == 20
    assert "--overwrite" in cli(*swap, "--layer", "mask.png")[1]
