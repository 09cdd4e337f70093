"""Every file is shown, or else explained, on a screen of any size."""

import pillow_heif
import pytest
from PIL import Image
from playwright.sync_api import expect

from afs_models import limits
from tests.support.pictures import scene


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_phone_and_scanner_files_are_shown_and_bad_ones_explained(visitor, faces, blank, tmp_path):
    face = faces[0].reduce(4)
    pillow_heif.from_pillow(face).save(tmp_path / "phone.HEIC")
    face.save(tmp_path / "<b>scan é.tiff")
    face.save(tmp_path / "moving.gif", save_all=True, append_images=[face.rotate(2)])
    for name, said in (
        ("phone.HEIC", "face."),
        ("<b>scan é.tiff", "face."),
        ("moving.gif", "face in this frame"),
    ):
        visitor.upload(visitor.target, tmp_path / name)
        expect(visitor.target).to_contain_text(f"{name}: 1 {said}")
        visitor.sees_loaded(visitor.target.get_by_alt_text(name))

    for name in ("text.jpg", "text.mp4"):
        (tmp_path / name).write_text("Hello")
    (tmp_path / "empty.jpg").touch()
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(limits.PHOTO_BYTES + 1)
    Image.new("1", (12_000, 12_000)).save(tmp_path / "wide.png")
    visitor.upload(visitor.source, blank)
    for name, cause in {
        "text.jpg": "not an image",
        "text.mp4": "not a video",
        "empty.jpg": "the file is empty",
        "wide.png": "144,000,000 pixels is over the limit",
        "huge.jpg": "134,217,729 bytes is over the limit",
    }.items():
        uploads = sum("/uploads/" in url for url in visitor.requests)
        visitor.upload(visitor.target, tmp_path / name)
        expect(visitor.page.get_by_role("alert")).to_contain_text([f"{name}: {cause}"])
        assert visitor.page.get_by_role("alert").count() == 1
        visitor.sees_no_result(f"{name} could not be read")
    assert sum("/uploads/" in url for url in visitor.requests) == uploads  # the last was never sent
    expect(visitor.source).to_contain_text("no-face.png: no face was found")


def test_an_upload_that_breaks_off_can_be_tried_again(visitor, portraits):
    visitor.page.route("**/uploads/*", lambda route: route.abort(), times=1)
    visitor.upload(visitor.source, portraits[0])
    expect(visitor.source).to_contain_text("0.png: the upload broke off")
    visitor.press("Try again")
    expect(visitor.source).to_contain_text("0.png: 1 face")


def test_a_refusal_names_the_photo_as_the_visitor_does(visitor, local, portraits):
    local.protect("grace", [portraits[1]])
    try:
        visitor.swap(portraits[0], portraits[1])
        expect(visitor.result.get_by_role("alert")).to_contain_text("1.png")
        assert (
            "original" not in visitor.result.inner_text() and "Try again" not in visitor.result.inner_text()
        )
    finally:
        local.people.remove("grace")


def test_on_a_phone_every_face_can_be_tapped_and_each_slider_shares_the_screen_with_its_picture(
    visit, local, faces, tmp_path
):
    visitor = visit(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    seven = [(faces[n % 4], 200, 210 * (n % 4), 220 * (n // 4)) for n in range(7)]
    scene((840, 440), *seven).save(path := tmp_path / "seven.png")
    visitor.open("Mix")
    visitor.press("Generate", visitor.source)
    visitor.upload(visitor.target, path)
    expect(visitor.target).to_contain_text("7 faces")
    visitor.press("Enlarge", visitor.target)
    expect(visitor.target.locator("img")).to_have_js_property("width", 360)
    photo = visitor.target.locator("img").bounding_box()
    for face in local.detect(path):
        mark = visitor.target.get_by_label(f"Face {face.index}")
        assert abs((mark.bounding_box()["x"] - photo["x"]) * 840 / photo["width"] - face.box.left) < 3
        mark.tap()
        expect(mark).to_have_attribute("aria-pressed", "true")
    visitor.press("Enlarge", visitor.target)

    expect(sliders := visitor.page.get_by_role("slider")).to_have_count(10)
    for slider in (sliders.first, sliders.last):
        slider.evaluate("slider => slider.scrollIntoView({block: 'end', behavior: 'instant'})")
        expect(picture := visitor.result.locator("img")).to_be_in_viewport(ratio=1)
        expect(slider).to_be_in_viewport()
        assert slider.bounding_box()["y"] > picture.bounding_box()["y"] + picture.bounding_box()["height"]
    assert visitor.page.evaluate("document.documentElement.scrollWidth") == 360
