"""Files from phones and scanners, decoded and written again. No model is needed."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, TiffImagePlugin

from afs_models.errors import BadImageError, SeveralFramesError
from afs_models.media.encode import COMPOSITE, encode
from afs_models.media.layer import layer_of
from afs_models.media.photo import Photo, is_multi_frame
from tests.support.pictures import difference, encoded, pixels

pillow_heif.register_heif_opener()
SRGB = ImageCms.createProfile("sRGB")
# From linear sRGB, as BT.2087 and the Display P3 specification give them.
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]
TO_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]


@pytest.fixture(scope="module")
def picture():
    colours = np.random.default_rng(0).integers(20, 236, (5, 6, 3), np.uint8)
    return Image.fromarray(colours).resize((192, 160), Image.BICUBIC)


def rewritten(data, format="png"):
    return encode(Photo.decode(data), format, COMPOSITE)


def as_shown(data):
    image = Image.open(io.BytesIO(data))
    profile = image.info.get("icc_profile")
    return ImageCms.profileToProfile(image, io.BytesIO(profile), SRGB) if profile else image


def linear(image):
    signal = pixels(image) / 255
    return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def srgb_signal(light):
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def pq_signal(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


def hlg_signal(light):
    shown = light * 0.203
    scene = shown * (shown @ (0.2627, 0.678, 0.0593))[..., None] ** (-1 / 6)
    return np.where(
        scene < 1 / 12, np.sqrt(3 * scene), 0.178833 * np.log(abs(12 * scene - 0.284669)) + 0.559911
    )


def heic(signal, primaries, transfer):
    file, size = io.BytesIO(), signal.shape[1::-1]
    ten_bits = pillow_heif.from_bytes("RGB;16", size, np.rint(signal * 65535).astype("<u2").tobytes())
    ten_bits.save(file, quality=95, chroma=444, color_primaries=primaries, transfer_characteristics=transfer)
    return file.getvalue()


NCLX = {
    "Display P3": (TO_P3, srgb_signal, 12, 13),
    "BT.2020": (TO_2020, srgb_signal, 9, 13),
    "PQ": (TO_2020, pq_signal, 9, 16),
    "HLG": (TO_2020, hlg_signal, 9, 18),
}


@pytest.mark.parametrize("kind", NCLX)
def test_nclx_colour_looks_the_same_after_as_before(picture, kind):
    matrix, curve, *codes = NCLX[kind]
    data = heic(curve(linear(picture) @ np.transpose(matrix)), *codes)
    assert difference(Image.open(io.BytesIO(data)), picture) > 4
    assert difference(as_shown(rewritten(data)), picture) < 1.5


def test_an_avif_has_nclx_colour_too(picture):
    signal = pq_signal(linear(picture) @ np.transpose(TO_2020))
    data = encoded(
        Image.fromarray(np.rint(255 * signal).astype(np.uint8)), "avif", quality=100, subsampling="4:4:4"
    )
    tagged = data.replace(b"nclx\0\1\0\x0d", b"nclx\0\x09\0\x10")
    assert tagged != data and difference(as_shown(rewritten(tagged)), picture) < 5


def test_hdr_highlights_keep_their_order_and_mid_tones_their_level():
    light = np.repeat([0.18, 0.45, 1, 2, 4], 32)[None, :, None] * np.ones((32, 1, 3))
    grey, skin, *bright = Photo.decode(heic(pq_signal(light), 9, 16)).pixels[16, 16::32, 1].astype(int)
    assert abs(grey - 118) <= 1 and abs(skin - 179) <= 1
    assert (np.diff(bright) > 5).all() and bright[-1] == 255


def test_a_lab_tiff_becomes_rgb_without_its_profile(picture):
    lab = ImageCms.createProfile("LAB")
    data = encoded(ImageCms.profileToProfile(picture, SRGB, lab, outputMode="LAB"), "tiff")
    assert Image.open(io.BytesIO(data)).info["icc_profile"]
    result = Image.open(io.BytesIO(rewritten(data)))
    assert result.mode == "RGB" and "icc_profile" not in result.info and difference(result, picture) < 1.5


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}], ids=str)
def test_a_jpeg_may_lack_its_end_marker_and_nothing_more(picture, options):
    whole = encoded(picture, "jpeg", dpi=(300, 300), **options)
    for cut in (1, 2):
        assert rewritten(whole[:-cut], "jpeg") == rewritten(whole, "jpeg")
    for length in range(700, len(whole) - 20):
        with pytest.raises(BadImageError):
            Photo.decode(whole[:length])


@pytest.mark.parametrize("format", ["gif", "webp", "png", "avif", "tiff", "heif"])
def test_several_frames_never_become_one(picture, format):
    several = encoded(picture, format, save_all=True, append_images=[picture.rotate(180)])
    assert is_multi_frame(several) and not is_multi_frame(encoded(picture, format))
    with pytest.raises(SeveralFramesError, match="several frames or pages"):
        Photo.decode(several)


def test_a_preview_or_gain_map_is_no_second_frame_but_a_stereo_pair_is(picture):
    small, file = picture.reduce(4), io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as pages:
        for page, kind in ((picture, 0), (small, 1)):
            page.save(pages, "tiff", tiffinfo={254: kind})
            pages.newFrame()
    phone = encoded(picture, "mpo", save_all=True, append_images=[small])
    for data in (file.getvalue(), phone):
        assert difference(Photo.decode(data).image(), picture) < 4
    entries = phone.index(
        struct.pack("<LL", 0x030000, Image.open(io.BytesIO(phone)).mpinfo[0xB002][0]["Size"])
    )
    stereo = bytearray(phone)
    for entry in (entries, entries + 16):
        struct.pack_into("<L", stereo, entry, 0x020002)
    assert is_multi_frame(bytes(stereo))


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("quality, subsampling", [(20, 2), (75, 2), (85, 1), (100, 0)])
def test_a_jpeg_keeps_its_tables_size_and_resolution(faces, mode, quality, subsampling):
    options = {"quality": quality, "subsampling": subsampling, "dpi": (300, 600), "optimize": True}
    before = encoded(faces[0].convert(mode), "jpeg", **options)
    after = rewritten(before, "jpeg")
    old, new = (Image.open(io.BytesIO(data)) for data in (before, after))
    assert new.quantization[0] == old.quantization[0] and new.info["dpi"] == (300, 600)
    assert len(after) < 1.15 * len(before) and difference(old, new) < (4 if mode == "CMYK" else 0.5)


def test_resolution_turns_with_the_photo_and_is_never_made_up(picture):
    (turned := Image.Exif())[0x0112] = 6
    assert Photo.decode(encoded(picture, "jpeg", dpi=(300, 600), exif=turned)).dpi == (600, 300)
    assert Photo.decode(rewritten(encoded(picture, "tiff", dpi=(300, 300)))).dpi == (300, 300)
    assert Photo.decode(rewritten(encoded(picture, "tiff"), "jpeg")).dpi is None


@given(st.integers(0, 2**16))
def test_a_layer_over_the_photo_gives_the_result(seed):
    random = np.random.default_rng(seed)
    before, change = random.choice(np.uint8([0, 1, 90, 160, 254, 255]), (2, 8, 8, 3))
    matte = random.choice(np.uint8([0, 1, 128, 255]), (8, 8))
    after = np.where(matte[..., None] > 0, change, before)
    layer = layer_of(Photo(before), after, matte).image()
    assert (
        np.abs(pixels(Image.alpha_composite(Image.fromarray(before).convert("RGBA"), layer)) - after).max()
        <= 1
    )
    assert not np.asarray(layer)[matte == 0].any()
