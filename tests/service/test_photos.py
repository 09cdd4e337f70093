"""Photos as people bring them, each as source and as target, through both engines."""

import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageDraw

from afs_models.errors import BadImageError, InvalidInputError, LimitError
from afs_models.media.photo import Photo
from tests.support.pictures import difference, encoded, pixels, scene

T = Image.Transpose
STORED_AS = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}
ORIENTATION, GPS = 0x0112, 0x8825
pillow_heif.register_heif_opener()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block


@pytest.fixture(scope="module")
def photo(portraits):
    return Image.open(portraits[1]).convert("RGB")


@pytest.fixture(scope="module")
def source(local, portraits):
    return local.invert(portraits[0])


@pytest.fixture(scope="module")
def plain(local, source, photo):
    return local.swap(source, photo)


def is_the_same_swap(pair, plain_pair, box):
    """Compares what each swap changed inside the face. Encodings differ by up to 0.24, and no swap by 1."""
    change, wanted = (
        pixels(after.crop(box).reduce(4)) - pixels(before.crop(box).reduce(4))
        for before, after in (pair, plain_pair)
    )
    return np.abs(change - wanted).mean() < 0.35 * np.abs(wanted).mean()


SAME = {
    **{
        f"exif-{n}": lambda p, n=n: encoded(
            p.transpose(STORED_AS[n]), "jpeg", exif=exif({ORIENTATION: n}), quality=95
        )
        for n in STORED_AS
    },
    **{name: lambda p, name=name: encoded(p, name, quality=90) for name in ("webp", "heif", "avif")},
    **{name: lambda p, name=name: encoded(p, name) for name in ("tiff", "bmp")},
    "palette": lambda p: encoded(p.quantize()),
    "cmyk": lambda p: encoded(p.convert("CMYK"), "jpeg", quality=95),
}


@pytest.mark.parametrize("kind", SAME)
def test_each_encoding_gives_the_plain_swap(engine, source, photo, plain, local, kind):
    data = SAME[kind](photo)
    result = engine.swap(source, data)
    given = Photo.decode(data).image().convert("RGB")
    assert is_the_same_swap((given, result.image), (photo, plain.image), plain.faces[0].box)
    assert ORIENTATION not in result.image.getexif()
    assert np.linalg.norm(engine.invert(data).embedding - local.invert(photo).embedding) < 0.25


@pytest.mark.parametrize("angle", [40, 90, 180, 270])
def test_a_turned_face_is_swapped_where_it_lies(engine, source, photo, plain, angle):
    turned = engine.swap(source, photo.rotate(angle, Image.BICUBIC, fillcolor="lightgrey"))
    upright, box = turned.image.rotate(-angle, Image.BICUBIC), plain.faces[0].box
    assert difference(upright.crop(box), plain.image.crop(box)) < 0.5 * difference(
        photo.crop(box), plain.image.crop(box)
    )


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_alpha_is_unchanged_and_never_dropped_silently(engine, source, photo, mode):
    image, alpha = photo.convert(mode), Image.linear_gradient("L").resize(photo.size)
    image.putalpha(alpha)
    result = engine.swap(source, image)
    assert result.image.mode == mode and result.image.getchannel("A").tobytes() == alpha.tobytes()
    with pytest.raises(InvalidInputError, match="transparency"):
        result.encoded("jpeg")


@pytest.mark.parametrize("kind", ["8-bit", "16-bit", "as-rgb"])
def test_a_grey_photo_stays_grey(engine, source, photo, plain, kind):
    grey = photo.convert("L")
    image = {
        "8-bit": grey,
        "16-bit": Image.fromarray(np.asarray(grey, np.uint16) * 257),
        "as-rgb": grey.convert("RGB"),
    }[kind]
    result = engine.swap(source, encoded(image)).image
    assert np.ptp(pixels(result), axis=2).max() == 0
    assert is_the_same_swap(
        (grey, result), (photo.convert("L"), plain.image.convert("L")), plain.faces[0].box
    )


def test_the_profile_is_kept_and_all_other_metadata_goes(engine, source, photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags = exif({GPS: {1: "N", 2: (1.0, 2.0, 3.0)}, 0x010E: "secret-place"})
    data = encoded(photo, "jpeg", icc_profile=profile, exif=tags, comment="secret-place")
    for result in (engine.swap(source, data), engine.anonymize(data)):
        for format in ("jpeg", "png"):
            image = Image.open(io.BytesIO(result.encoded(format)))
            assert image.info["icc_profile"] == profile and not image.getexif()
        assert b"secret-place" not in result.data


@pytest.mark.parametrize("box", [(190, 230, 430, 520), (215, 0, 600, 640)], ids=["close-up", "at-border"])
def test_a_cut_face_is_swapped_with_no_dark_fringe(engine, source, photo, box):
    cut = photo.crop(box)
    result = engine.swap(source, cut)
    assert result.faces[0].likeness > 0.3
    assert pixels(result.image)[:, :4].mean() > pixels(cut)[:, :4].mean() - 8


def test_every_face_of_a_large_group_is_found(engine, source, faces):
    sides = (900, 700, 500, 350, 250, 190)  # the last face is about 100 px wide
    placed = [(faces[n % 4], side, n % 3 * 1300 + 50, n // 3 * 1500 + 100) for n, side in enumerate(sides)]
    result = engine.swap(
        source, encoded(scene((4000, 3000), *placed), "jpeg", quality=92), face="all", format="jpeg"
    )
    assert len(result.faces) == 6
    for face, (_, side, left, top) in zip(result.faces, placed, strict=True):
        assert left < face.box.left < face.box.right < left + side and top < face.box.top < top + side


@pytest.mark.parametrize("colour", [(30, 60, 140), (25, 20, 20)])
def test_what_covers_the_face_stays_in_front(engine, source, photo, colour):
    covered = photo.copy()
    ImageDraw.Draw(covered).rounded_rectangle((335, 380, 385, 639), 25, fill=colour)
    result, inside = engine.swap(source, covered), (342, 400, 378, 560)
    assert difference(result.image.crop(inside), covered.crop(inside)) < 1
    assert result.faces[0].likeness > 0.25


def test_a_heic_is_turned_by_its_own_boxes_and_not_by_exif(local, source, photo):
    turned = encoded(photo.transpose(T.ROTATE_90).reduce(2), "heif", exif=exif({ORIENTATION: 1}).tobytes())
    data = turned.replace(b"\x01\x12\0\x03\0\0\0\x01\0\x01", b"\x01\x12\0\x03\0\0\0\x01\0\x06")
    assert b"irot" not in data and Image.open(io.BytesIO(data)).info["original_orientation"] == 6
    result, shown = local.swap(source, data), pillow_heif.open_heif(data).to_pillow()
    assert result.faces[0].likeness > 0.3 and 0 < difference(result.image, shown) < 3


def test_broken_files_name_the_cause(engine, source, photo):
    whole = encoded(photo, "jpeg")
    for data, message in (
        (b"", "empty"),
        (whole[: len(whole) // 2], "cut short"),
        (b"<html>", "not an image"),
    ):
        with pytest.raises(BadImageError, match=f"target: .*{message}"):
            engine.swap(source, data)


@pytest.mark.parametrize("side", [11_000, 20_000])
def test_too_many_pixels_are_refused_from_the_header(engine, source, side):
    header = encoded(Image.new("1", (side, side)))[:200]
    with pytest.raises(LimitError, match="120,000,000"):
        engine.swap(source, header)
