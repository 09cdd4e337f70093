"""What is shown and downloaded is always that of the inputs on the screen."""

import json

import pytest
from playwright.sync_api import expect

import afs
from tests.support.clips import changed, write_clip
from tests.support.pictures import difference, scene
from tests.support.processes import eventually

SAME = 0.15  # levels, on average. Batching moved a swap by 0.06, and a tenth of its strength by 0.24
LEFT, RIGHT = (100, 100, 210, 260), (400, 110, 500, 240)  # the faces of `pair`


def test_a_photo_that_is_replaced_or_removed_while_it_is_read_is_never_swapped(
    visitor, calls, local, portraits
):
    visitor.upload(visitor.target, portraits[1])
    expect(visitor.target).to_contain_text("1 face")
    with calls.held():
        visitor.upload(visitor.source, portraits[0])
        expect(visitor.source).to_contain_text("Reading 0.png")
        visitor.sees_no_result("Waiting for 0.png")
        visitor.upload(visitor.source, portraits[2])
    swap = visitor.picture("1-swapped-with-2.png")
    assert calls.begun["SwapMany"] == 1
    assert difference(swap, local.swap(afs.Pick(portraits[2], 0), portraits[1], face=0).image) < SAME

    with calls.held():
        visitor.upload(visitor.source, portraits[3])
        eventually(lambda: calls.begun != calls.ended)
        visitor.press("Remove", visitor.source)
        visitor.sees_no_result("Add a photo for source A")
    calls.settle()
    visitor.sees_no_result("Add a photo for source A")
    assert visitor.source.locator("img").count() == 0 and calls.begun["SwapMany"] == 1


def test_a_slow_upload_does_not_overtake_a_later_one(visitor, portraits):
    waiting = []
    visitor.page.route("**/uploads/*", lambda route: waiting.append(route), times=1)
    visitor.swap(portraits[0], portraits[1])
    visitor.upload(visitor.source, portraits[2])
    visitor.link("1-swapped-with-2.png")
    with visitor.page.expect_response("**/uploads/*") as late:
        waiting[0].continue_()
    assert late.value.status == 410
    expect(visitor.source).to_contain_text("2.png: 1 face")


def test_each_change_takes_the_old_result_away_at_once(visitor, calls, portraits, pair):
    visitor.swap(portraits[0], pair)
    name = "pair-swapped-with-0.png"
    for change, after in (
        (lambda: visitor.press("Face 1", visitor.target), name),
        (lambda: visitor.press("HiRes"), "pair-swapped-with-0-hires.png"),
        (lambda: visitor.upload(visitor.target, portraits[1]), "1-swapped-with-0-hires.png"),
    ):
        old = f"{visitor.url}/{visitor.link(name).get_attribute('href')}"
        assert visitor.page.request.get(old).ok
        with calls.held():
            change()
            visitor.sees_no_result("…")
            assert visitor.page.request.get(old).status == 404
        name = after
    for tool, old, new, photo in (
        ("Mix", "0-mixed-with-1-identity-0-style-1.jpg", "2-mixed-with-1-identity-0-style-1.jpg", 2),
        ("Decompose", "2-identity.jpg", "3-identity.jpg", 3),
    ):
        visitor.open(tool)
        visitor.link(old)  # with no slider moved
        with calls.held():
            visitor.upload(visitor.source, portraits[photo])
            visitor.sees_no_result("Waiting")
        visitor.link(new)
    expect(visitor.result.locator("img")).to_have_count(3)


def test_a_result_that_was_under_way_never_arrives_beside_new_inputs(visitor, calls, portraits, blank):
    visitor.swap(portraits[0], portraits[1])
    visitor.link("1-swapped-with-0.png")
    with calls.held():
        visitor.number("Strength").fill("0.5")
        eventually(lambda: calls.begun["SwapMany"] == 2)
        visitor.upload(visitor.target, blank)
    visitor.sees_no_result("no-face.png has no face")
    calls.settle()
    visitor.press("HiRes")  # a round trip, after which any late result would be there
    expect(visitor.page.get_by_role("button", name="HiRes")).to_have_attribute("aria-pressed", "true")
    visitor.sees_no_result("no-face.png has no face")


def test_each_face_gets_its_own_source_at_the_chosen_strength(visitor, local, portraits, pair):
    visitor.swap(portraits[0], pair)
    visitor.link("pair-swapped-with-0.png")
    visitor.press("Another source")
    visitor.upload(visitor.source, pair)
    visitor.press("Face 1", visitor.target)
    visitor.press("Face 0", visitor.source)
    visitor.number("Strength").fill("0.6")
    expected = local.swap_many([(afs.Pick(portraits[0], 0), 0), (afs.Pick(pair, 0), 1)], pair, strength=0.6)
    swap = visitor.picture("pair-swapped-with-0-and-pair-strength-0.6.png")
    assert difference(swap, expected.image) < SAME and "xmp" in swap.info
    expect(visitor.result).to_contain_text(f"Face 1. Likeness to pair.png: {expected.faces[1].likeness:.2f}")

    visitor.result.get_by_label("Before and after").fill("40")
    visitor.sees_loaded(visitor.result.get_by_alt_text("Before"))
    expect(visitor.result.locator(".before")).to_have_css("clip-path", "inset(0px 60% 0px 0px)")


def test_a_reset_undoes_an_edit_and_an_empty_number_box_changes_nothing(visitor, calls, local, portraits):
    visitor.swap(portraits[0], portraits[1])
    visitor.open("Mix")
    plain = visitor.picture(name := "0-mixed-with-1-identity-0-style-1.jpg")
    inversions = calls.begun["Invert"]
    visitor.number("Style direction 0").fill("99")
    visitor.number("Style direction 0").blur()
    expect(visitor.number("Style direction 0")).to_have_value("3")
    edited = name.replace(".jpg", "-edited.jpg")
    assert difference(visitor.picture(edited), plain) > 3
    visitor.number("Style direction 0").fill("")
    visitor.number("Style direction 0").blur()
    expect(visitor.number("Style direction 0")).to_have_value("3")
    visitor.link(edited)
    visitor.press("Reset", visitor.page.get_by_role("group", name="Style direction 0"))
    assert difference(visitor.picture(name), plain) < SAME and calls.begun["Invert"] == inversions


def test_a_named_edit_is_of_the_chosen_face(visitor, local, pair):
    visitor.open("Edit")
    visitor.upload(visitor.target, pair)
    visitor.press("Face 1", visitor.target)
    visitor.sees_no_result("Move a slider")
    visitor.number("Smile").fill("-1")
    assert (
        difference(visitor.picture("pair-smile-1.png"), local.edit(afs.Pick(pair, 1), {"smile": -1}).image)
        < SAME
    )


def test_anonymising_keeps_whom_it_is_told_to_and_reports_on_each_face(visitor, local, pair):
    visitor.open("Anonymise")
    visitor.press("Solid")
    visitor.number("Least score").fill("")
    visitor.number("Least score").press_sequentially("0.7", delay=150)  # by way of 0, which is out of range
    expect(visitor.number("Least score")).to_have_value("0.7")
    visitor.upload(visitor.target, pair)
    visitor.press("Face 1", visitor.target)
    expect(visitor.result.get_by_role("listitem")).to_contain_text(["Face 0. Hidden", "Face 1. Kept"])
    expected = local.anonymize(pair, mode="solid", keep=afs.Pick(pair, 1), threshold=0.7)
    assert difference(visitor.picture("pair-anonymised-solid.png"), expected.image) < SAME
    [photo] = json.loads(visitor.download("pair-anonymised-solid-report.json").read_text())["photos"]
    assert photo["photo"] == "pair.png" and [face["action"] for face in photo["faces"]] == ["hidden", "kept"]
    assert "pair.png" in visitor.download("pair-anonymised-solid-report.html").read_text()


def test_a_stored_face_serves_as_a_source(visitor, local, portraits):
    face = local.create_face(portraits[0], "Ada")
    visitor.upload(visitor.target, portraits[1])
    for id, said in (("0" * 32, "stored face: "), (f"face:{face.id}", "Ada: 1 face")):
        visitor.press("Stored")
        visitor.page.get_by_label("ID of a stored face").fill(id)
        visitor.press("Use")
        expect(visitor.source).to_contain_text(said)
    assert (
        difference(visitor.picture("1-swapped-with-Ada.png"), local.swap(face, portraits[1], face=0).image)
        < SAME
    )
    local.delete_face(face)


@pytest.fixture
def clip(faces, tmp_path):
    frames = [scene((600, 320), (faces[1], 280, 15 + n, 20), (faces[3], 220, 340, 50)) for n in range(3)]
    return write_clip(tmp_path / "clip.mp4", frames)


def test_a_video_is_swapped_on_the_tapped_person_and_anonymised(visitor, calls, portraits, clip):
    visitor.swap(portraits[0], clip)
    visitor.press("Everyone")
    with calls.held():
        visitor.press("Start")
        visitor.press("Cancel")
        visitor.press("Face 0", visitor.target)
        visitor.sees_no_result("make your choices first")
    visitor.press("Start")
    swapped = visitor.download("clip-swapped-with-0.mp4")
    assert all(changed(clip, swapped, RIGHT)) and not any(changed(clip, swapped, LEFT))
    expect(visitor.result.get_by_label("After")).to_have_js_property("videoWidth", 600)

    visitor.open("Anonymise")
    visitor.press("Solid")
    visitor.press("Face 1", visitor.target)
    expect(visitor.target).to_contain_text("1 keep")
    visitor.press("Start")
    hidden = visitor.download("clip-anonymised-solid.mp4")
    assert all(changed(clip, hidden, LEFT)) and not any(changed(clip, hidden, RIGHT))
    visitor.open("Swap")
    visitor.link("clip-swapped-with-0.mp4")
    assert calls.begun["video"] == 3
