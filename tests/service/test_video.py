"""Videos as people bring them, in this process."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageSequence

import afs
from afs_models.errors import BadVideoError, InvalidInputError, NoFaceError, NudityError, ProtectedPersonError
from afs_models.media.encode import COMPOSITE
from afs_models.safeguards.nudity import NudityScreen
from tests.support.certificates import signing_chain
from tests.support.clips import changed, changes, facts, read_clip, write_clip
from tests.support.hard_faces import mesh_of, turned
from tests.support.pictures import pixels, scene

SIZE = (400, 240)
LEFT, RIGHT = (50, 80, 150, 190), (250, 80, 350, 190)  # the faces at 0 and at 200


@pytest.fixture(scope="module")
def source(local, portraits):
    return local.invert(portraits[0])


@pytest.fixture(scope="module")
def shot(faces):
    """A frame with each of some people, given as (who, left)."""
    return lambda *people: scene(SIZE, *((faces[who], 200, left, 20) for who, left in people))


KINDS = {
    "variable-rate.mp4": {"times": [0, 33, 250], "sounds": 1},
    "phone.mov": {"rotation": 90},
    "hdr.mov": {"codec": "libx265", "layout": "yuv420p10le", "color_primaries": 9, "color_trc": 18},
    "full-range.mp4": {"color_range": 2, "colorspace": 1},
    "odd-size.webm": {"codec": "libvpx-vp9"},
    "wide-pixels.mp4": {"sample_aspect_ratio": Fraction(4, 3)},
    "tracks.mkv": {"sounds": 2, "words": "Good morning"},
    "animated.gif": {"codec": "gif", "layout": "rgb8", "times": [0, 50, 250]},
}
AS_STORED = {
    "phone.mov": lambda image: image.rotate(-90, expand=True),
    "odd-size.webm": lambda image: image.crop((0, 0, 399, 239)),
    "wide-pixels.mp4": lambda image: image.resize((300, 240)),
}


@pytest.mark.parametrize("name", KINDS)
def test_only_the_face_changes(local, source, shot, tmp_path, name):
    stored = AS_STORED.get(name, lambda image: image)
    clip = write_clip(tmp_path / name, [stored(shot((1, n))) for n in range(3)], **KINDS[name])
    out = tmp_path / f"out-{name}"
    assert local.swap_video(source, clip, out).not_swapped == []
    assert facts(out) == facts(clip)
    assert b"51.5" not in out.read_bytes() and COMPOSITE.encode() in out.read_bytes()
    before, after = (read_clip(path)[1] for path in (clip, out))
    shown = after.rotate(KINDS[name].get("rotation", 0), expand=True).resize(SIZE)
    likeness = local.stages.inversion.recogniser.likeness(local.invert(shown).embedding, source.embedding)
    assert likeness > 0.3
    far = pixels(stored(scene(SIZE, (Image.new("RGB", (1, 1)), 190, 210, 25))))[..., 0] == 0
    assert np.abs(pixels(after) - pixels(before))[far].mean() < 0.3


@pytest.mark.parametrize("kind", ["gif", "webp", "png"])
def test_an_animation_keeps_its_delays_plays_transparency_and_colours(local, source, shot, tmp_path, kind):
    frames = [shot((1, n)).convert("RGBA") for n in range(3)]
    for n, frame in enumerate(frames):
        frame.paste((0, 0, 0, 0), (250 + 40 * n, 0, 290 + 40 * n, 240))  # a clear band that moves
    clip, out = tmp_path / f"clip.{kind}", tmp_path / f"out.{kind}"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    options = {"disposal": 2} if kind == "gif" else {"icc_profile": profile}
    frames[0].save(clip, save_all=True, append_images=frames[1:], duration=[50, 200, 70], loop=3, **options)
    local.swap_video(source, clip, out)

    assert COMPOSITE.encode() in out.read_bytes()
    with Image.open(clip) as original, Image.open(out) as result:
        assert result.n_frames == 3
        for pair in zip(ImageSequence.Iterator(original), ImageSequence.Iterator(result), strict=True):
            before, after = (np.asarray(frame.convert("RGBA")).astype(int) for frame in pair)
            for fact in ("duration", "loop", "icc_profile"):
                assert result.info.get(fact) == original.info.get(fact)
            assert (after[..., 3] == before[..., 3]).all()
            moved = np.abs(after - before)[..., :3] * (before[..., 3:] > 0)
            assert moved[80:190, 50:150].mean() > 4 and not moved[:, 200:].any()
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 2 // 3])
    with pytest.raises(BadVideoError, match="cut short"):
        local.swap_video(source, clip, out)


def test_the_swap_stays_with_one_person_across_cuts_and_crossings(local, source, shot, portraits, tmp_path):
    frames = [shot((1, 0), (2, 200))] * 2 + [shot((2, 0), (1, 200))] * 2 + [shot((1, 200))]
    clip, out = write_clip(tmp_path / "cuts.mp4", frames), tmp_path / "out.mp4"
    local.swap_video(source, clip, out)  # the most seen
    assert changed(clip, out, LEFT) == [True, True, False, False, False]
    assert changed(clip, out, RIGHT) == [False, False, True, True, True]
    local.swap_video(source, clip, out, face=portraits[2])
    assert changed(clip, out, LEFT) == [False, False, True, True, False]
    local.swap_video([(source, 0), (portraits[3], portraits[2])], clip, out)
    assert changed(clip, out, RIGHT) == [True] * 5


def test_anonymising_shows_no_real_face_and_keeps_one_stranger(local, shot, faces, portraits, tmp_path):
    frames = [shot(), shot((1, 0)), shot((1, 1)), shot(), shot((1, 0), (2, 200))]
    clip, out = write_clip(tmp_path / "comes-and-goes.mp4", frames), tmp_path / "out.mp4"
    local.anonymize_video(clip, out, keep=portraits[2])
    assert changed(clip, out, LEFT) == [False, True, True, False, True] and not any(changed(clip, out, RIGHT))
    seen = [local.invert(read_clip(out)[n].crop((0, 0, 200, 240))).embedding for n in (1, 4)]
    real = local.invert(portraits[1]).embedding
    assert np.linalg.norm(seen[0] - seen[1]) < 0.3 and np.linalg.norm(seen - real, axis=1).min() > 0.55


def test_a_profile_is_listed_and_is_hidden_when_anonymising(local, source, faces, tmp_path):
    front = faces[3].resize((240, 240))
    frames = [front, front, *[turned(front, mesh_of(local, front), 90)] * 2]
    clip, out, face = write_clip(tmp_path / "turn.mp4", frames), tmp_path / "out.mp4", (90, 90, 140, 190)
    assert local.anonymize_video(clip, out).not_swapped[-1] == (pytest.approx(0.2), pytest.approx(0.3))
    assert changed(clip, out, face) == [True] * 4
    local.swap_video(source, clip, out)
    assert changed(clip, out, face) == [True, True, False, False]


def test_one_who_passes_in_front_is_not_swapped(local, source, faces, portraits, tmp_path):
    lefts = [250, 200, 150, 100, 50, 0, 0, -50, -100, -150]
    frames = [
        scene(SIZE, (faces[1], 200, 0, 20), (faces[2].crop((200, 0, 824, 1024)), 200, x, 20)) for x in lefts
    ]
    clip = write_clip(tmp_path / "crossing.mp4", frames, times=range(0, 330, 33))
    local.swap_video(source, clip, tmp_path / "out.mp4", face=portraits[1])
    swapped = changed(clip, tmp_path / "out.mp4", LEFT)
    assert swapped[0] and not any(swapped[5:7])


def test_a_face_that_turns_up_between_detections_is_swapped_from_its_first_frame(
    local, source, faces, tmp_path
):
    frames = [
        scene((800, 450), *[(faces[1], 150, 25, 50)] * (n >= 3)) for n in range(7)
    ]  # too small for a cut
    clip = write_clip(tmp_path / "clip.mp4", frames, times=range(0, 210, 30))
    local.swap_video(source, clip, tmp_path / "out.mp4")
    assert changed(clip, tmp_path / "out.mp4", (65, 100, 135, 180)) == [False] * 3 + [True] * 4
    assert local.anonymize_video(clip, tmp_path / "out.mp4").not_swapped[0] == (0, pytest.approx(0.06))


def test_one_cast_gives_a_person_one_stranger_in_videos_and_photos(local, shot, tmp_path):
    clip, cast = write_clip(tmp_path / "clip.mp4", [shot((1, 0))]), afs.Cast()
    local.anonymize_video(clip, tmp_path / "first.mp4", cast=cast)
    local.anonymize(shot((1, 0)), cast)
    local.anonymize_video(clip, tmp_path / "second.mp4", cast=cast)
    assert len(cast.aliases) == 1 and changes(tmp_path / "first.mp4", tmp_path / "second.mp4", LEFT)[0] < 1


def test_a_refusal_names_its_cause_and_leaves_no_output(
    local, source, shot, portraits, tmp_path, monkeypatch
):
    clip = write_clip(tmp_path / "clip.mkv", [shot((1, n % 2)) for n in range(12)], sounds=1)
    (tmp_path / "cut-off.mkv").write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    (tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile {clip.name}\n")
    out = tmp_path / "out" / "out.mp4"
    for video, kind, cause in (
        (write_clip(tmp_path / "no-face.mp4", [shot()] * 2), NoFaceError, r"no-face\.mp4: no face"),
        (tmp_path / "cut-off.mkv", BadVideoError, "cut short"),
        (tmp_path / "list.mp4", BadVideoError, "not a video"),
        (tmp_path / "absent.mp4", BadVideoError, "cannot read"),
    ):
        with pytest.raises(kind, match=cause):
            local.swap_video(source, video, out)
    with pytest.raises(InvalidInputError, match="cannot hold its audio"):
        local.swap_video(source, clip, out.with_suffix(".webm"))
    enrolled = local.invert(portraits[1]).embedding[None]
    with monkeypatch.context() as patch, pytest.raises(ProtectedPersonError):
        patch.setattr(local.people, "enrolled", lambda: enrolled)
        local.swap_video(source, clip, out)
    scores = iter([0, 0, 0.9])  # at 0, 0.5 and 0.9 s
    monkeypatch.setattr(NudityScreen, "score", lambda *_: next(scores))
    with pytest.raises(NudityError):
        local.swap_video(source, clip, out)
    assert not list(tmp_path.glob("out/*"))


def test_the_screen_sees_each_cut_and_two_frames_a_second(local, source, tmp_path, monkeypatch):
    levels = [*range(10, 27), *range(100, 133)]  # each frame's own grey, with a cut at the 18th
    frames = [Image.new("RGB", (64, 64), (level,) * 3) for level in levels]
    frames[0].save(clip := tmp_path / "clip.png", save_all=True, append_images=frames[1:], duration=40)
    seen = []
    monkeypatch.setattr(
        NudityScreen, "check", lambda _, pixels, faces: seen.append(levels.index(pixels[0, 0, 0]))
    )
    with pytest.raises(NoFaceError):
        local.swap_video(source, clip, tmp_path / "out.mp4")
    assert {0, 17} <= set(seen) and np.diff([*seen, 49]).max() * 0.04 <= 0.5


def test_a_protected_person_is_hidden_and_a_face_that_never_takes_is_an_error(
    local, source, shot, portraits, tmp_path, monkeypatch
):
    clip, out = write_clip(tmp_path / "clip.mp4", [shot((1, 0))] * 2), tmp_path / "out.mp4"
    with monkeypatch.context() as patch, pytest.raises(NoFaceError, match="in any frame"):
        patch.setattr("afs_models.video.swapping.fault", lambda face: NoFaceError)
        local.swap_video(source, clip, out)
    enrolled = local.invert(portraits[1]).embedding[None]
    monkeypatch.setattr(local.people, "enrolled", lambda: enrolled)
    assert local.anonymize_video(clip, out).not_swapped == [(0, pytest.approx(0.1))]
    assert np.abs(np.diff(pixels(read_clip(out)[0].crop((70, 90, 130, 170))), axis=0)).max() < 12  # a blur


def test_a_video_carries_content_credentials(shot, source, tmp_path, monkeypatch):
    import c2pa

    for name, file in zip(("CERTIFICATE", "KEY"), signing_chain(tmp_path), strict=True):
        monkeypatch.setenv(f"AFS_C2PA_{name}", str(file))
    engine, clip = afs.load(), write_clip(tmp_path / "clip.mp4", [shot((1, 0))] * 2)
    engine.swap_video(source, clip, tmp_path / "out.mp4")
    assert c2pa.Reader(tmp_path / "out.mp4").get_validation_state() == "Valid"
    with av.open(tmp_path / "out.mp4") as file:
        assert file.streams.video[0].frames == 2
    for kind in ("gif", "webp", "png"):
        engine.anonymize_video(clip, tmp_path / f"out.{kind}", mode="solid")
        assert c2pa.Reader(tmp_path / f"out.{kind}").get_validation_state() == "Valid"
    with pytest.raises(InvalidInputError, match="can carry Content Credentials"):
        engine.swap_video(source, clip, tmp_path / "out.mkv")


def test_the_commands(cli, shot, portraits, tmp_path):
    clip, out = write_clip(tmp_path / "clip.mp4", [shot((1, 0))] * 2), tmp_path / "out.mp4"
    assert cli("swap", portraits[0], clip, "-o", out) == (0, f"{out}: 2 frames\n")
    assert "hidden from 0.00 to 0.10 s" in cli("anonymize", clip, "-o", out, "--mode", "solid")[1]
    assert "is also an input" in cli("anonymize", clip, "-o", clip)[1]
    assert "--matte is for photos" in cli("swap", portraits[0], clip, "-o", out, "--matte", "m.png")[1]


def test_a_video_takes_a_strength_and_no_option_of_photos(local, source, shot, tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", [shot((1, 0))])
    local.swap_video(source, clip, tmp_path / "whole.mp4")
    local.swap_video(source, clip, tmp_path / "half.mp4", strength=0.5)
    [whole], [half] = (changes(clip, tmp_path / f"{name}.mp4", LEFT) for name in ("whole", "half"))
    assert half / whole == pytest.approx(0.5, abs=0.1)
    with pytest.raises(InvalidInputError, match="aligned is for photos"):
        local.swap_video(source, clip, tmp_path / "out.mp4", aligned=True)
