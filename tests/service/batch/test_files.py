"""Every file of a folder is accounted for, and none ends the run."""

import errno
import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path

import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from afs.batch import kinds
from afs.batch.names import output_name
from afs.batch.places.folder import Folder
from afs.batch.records import Record
from afs.batch.tasks import Swap
from tests.support.clips import read_clip, write_clip
from tests.support.pictures import difference, encoded, pixels
from tests.support.runs import fates, filled, outputs, records

LONG = "é" * 125 + "x.bmp"  # 255 bytes


def test_files_are_chosen_by_content_and_each_is_in_the_report(swap, small, jpegs, blank, tmp_path):
    pillow_heif.register_heif_opener()
    photo, latin = jpegs[1], os.fsdecode(b"caf\xe9.jpg")
    folder = filled(
        tmp_path / "in",
        {
            **dict.fromkeys(["a.jfif", "no extension", "照片 é.JPG", ".hidden/b.jpg", latin], photo),
            "c.hif": encoded(small[1], "heif"),
            "d.mpo": encoded(small[1], "mpo", save_all=True, append_images=[small[1]]),
            **dict.fromkeys([LONG, "e.bmp"], encoded(small[1], "bmp")),
            "e.bmp.png": encoded(small[2]),
            "nobody.png": blank.read_bytes(),
            "cut.jpg": photo[:900],
            "empty.jpg": b"",
            "\x1b[2Jtext.jpg": b"not a photo",
            "raw.raf": b"FUJIFILMCCD-RAW ",
            "notes.txt": b"BMW and P1 begin no photo",
            "._a.jpg": b"metadata of macOS",
        },
    )
    write_clip(tmp_path / "clip.mp4", small[1:2] * 3).rename(folder / "clip.dat")
    (folder / "linked").symlink_to(filled(tmp_path / "elsewhere", {"f.jpg": photo}))
    (tmp_path / "elsewhere/back").symlink_to(folder)
    for name, target in {"self.jpg": "self.jpg", "gone.jpg": "nowhere", "up": ".."}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jpg")

    code, printed = swap()
    found = fates(out := tmp_path / "out")
    shortened = found.pop(LONG)
    assert found == {
        **{name: name for name in ("照片 é.JPG", ".hidden/b.jpg", latin, "e.bmp.png", "linked/f.jpg")},
        **{name: f"{name}.png" for name in ("a.jfif", "no extension", "c.hif", "d.mpo")},
        **{"e.bmp": "e.bmp.png.png", "clip.dat": "clip.dat.mp4"},
        **dict.fromkeys(["cut.jpg", "empty.jpg", "\x1b[2Jtext.jpg"], "BAD_IMAGE"),
        **{"nobody.png": "NO_FACE", "raw.raf": "UNSUPPORTED_FORMAT"},
        **dict.fromkeys(["self.jpg", "gone.jpg"], "UNREADABLE"),
        **dict.fromkeys(["up", "linked/back"], "LINK_LOOP"),
        **dict.fromkeys(["notes.txt", "._a.jpg", "pipe.jpg"], "not_media"),
    }
    assert set(outputs(out)) == {record["output"] for record in records(out).values() if "output" in record}
    assert difference(Image.open(out / shortened), Image.open(out / "e.bmp.png.png")) < 0.1
    assert difference(Image.open(out / shortened), small[1]) > 0.5
    assert len(read_clip(out / "clip.dat.mp4")) == records(out)["clip.dat"]["result"]["frames"] == 3
    assert code == 1 and "12 written, 0 already done, 7 failed, 3 not media, 2 skipped\n" in printed
    assert "nobody.png: no face was found\n" in printed and "?[2Jtext.jpg: not an image" in printed
    summary = json.loads((out / ".afs/summary.json").read_text())
    assert summary["files"]["written"] == 12 and summary["reasons"]["BAD_IMAGE"] == 3


@pytest.mark.parametrize("container", ["mov", "mkv", "avi", "ts", "m2ts"])
def test_each_container_is_known_as_a_video(container, small, tmp_path):
    clip = write_clip(tmp_path / f"clip.{container}", small[:1] * 2)
    assert kinds.kind_of(clip.read_bytes()[: kinds.HEAD_BYTES], "clip").medium == "video"


@pytest.mark.parametrize("format", ["gif", "png", "webp", "tiff", "avif", "ppm"])
def test_a_photo_is_known_and_its_animation_is_a_video(format, small):
    still = encoded(small[0], format)
    assert kinds.kind_of(still[: kinds.HEAD_BYTES], "photo") is kinds.PHOTO
    assert kinds.animation_kind(still) is None
    if format in ("gif", "png", "webp"):
        moving = encoded(small[0], format, save_all=True, append_images=small[1:2])
        assert kinds.animation_kind(moving) == ("video", (f".{format}",))


NAMES = st.builds(
    lambda stem, suffixes: (stem + "".join(suffixes))[:255],
    st.sampled_from(["a", "x" * 243, "x" * 247, "x" * 251]),
    st.lists(st.sampled_from([".png", ".mp4", ".bmp"]), max_size=3),
)


@given(st.dictionaries(NAMES, st.sampled_from([kinds.PHOTO, kinds.MP4]), min_size=12))
def test_no_two_inputs_share_an_output(inputs):
    names = {output_name(name, kind.suffixes, inputs.get): kind for name, kind in inputs.items()}
    assert len(names) == len(inputs)
    assert all(len(name) <= 255 and name.endswith(kind.suffixes) for name, kind in names.items())


@given(st.binary(min_size=1))
def test_any_name_survives_the_report(name):
    record = Record(os.fsdecode(name), "not_media")
    [line] = record.line().splitlines()
    assert Record.parse(line.decode().encode()) == record


def test_a_bug_costs_one_file_and_a_full_disk_ends_the_run(swap, jpegs, tmp_path, monkeypatch):
    filled(tmp_path / "in", {"a.jpg": jpegs[1], "b.jpg": jpegs[2]})
    photo, write = Swap.photo, Folder.write

    def buggy(task, engine, data, *rest):
        return [][0] if data == jpegs[1] else photo(task, engine, data, *rest)

    def full(place, name, data):
        if name == "a.jpg":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), name)
        write(place, name, data)

    with monkeypatch.context() as patch:
        patch.setattr(Swap, "photo", buggy)
        assert "a.jpg: AFS failed on it with IndexError" in swap()[1]
    assert fates(tmp_path / "out") == {"a.jpg": "INTERNAL", "b.jpg": "b.jpg"}
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "write", full)
        assert swap() == (1, "afs: a.jpg: No space left on device")
    assert not (tmp_path / "out/.afs/summary.json").exists()
    assert swap() == (0, "1 written, 1 already done, 0 failed\n")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--identity-scale", 99], "the identity scale"),
        (["--face", "in/nobody.png"], "nobody.png: no face was found"),
        (["--matte", "out/mattes"], "a folder of their own"),
        (["--matte", "."], "holds the inputs"),
        (["--server", "localhost:1", "--workers", 2], "use --jobs"),
        (["--report", "r.txt"], "must end in .jsonl, .json or .html"),
        (["--matte", "s3://mattes"], "AWS_ENDPOINT_URL"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(
    options, complaint, swap, blank, tmp_path, monkeypatch
):
    monkeypatch.delenv("AWS_ENDPOINT_URL", raising=False)
    filled(tmp_path / "in", {"nobody.png": blank.read_bytes()})
    code, printed = swap(*options)
    assert code == 1 and complaint in printed and list(tmp_path.iterdir()) == [tmp_path / "in"]


def test_a_log_gets_the_time_left(swap, tmp_path, monkeypatch):
    monkeypatch.setattr("afs.batch.progress.LOG_SECONDS", 0)
    filled(tmp_path / "in", dict.fromkeys("abc", b""))
    assert re.search(r" 2/3 \[\d\d:\d\d<\d\d:\d\d", swap()[1])


def test_a_folder_without_media_is_an_error(swap, tmp_path):
    (tmp_path / "in").mkdir()
    assert swap() == (1, "afs: in holds no files")
    filled(tmp_path / "in", {"notes.txt": b"text"})
    assert swap()[1].endswith("afs: in holds no photos or videos")


def test_each_photo_gets_its_matte_and_a_lost_one_is_made_again(swap, small, jpegs, tmp_path):
    filled(tmp_path / "in", {"a.png": encoded(small[1]), "a.jpg": jpegs[2]})
    assert swap("--matte", "mattes")[0] == 0
    assert set(outputs(tmp_path / "mattes")) == {"a.png", "a.jpg.png"}
    changed = (pixels(Image.open("out/a.png")) != pixels(small[1])).any(axis=2)
    matte = pixels(Image.open("mattes/a.png"))[..., 0]
    assert changed.any() and not changed[matte == 0].any()
    Path("mattes/a.jpg.png").unlink()
    assert swap("--matte", "mattes") == (0, "1 written, 1 already done, 0 failed\n")


def test_a_folder_takes_the_options_of_a_photo(cli, swap, source, small, tmp_path):
    filled(tmp_path, {"in/a.png": encoded(small[1]), "mask.png": encoded(Image.new("L", small[1].size, 200))})
    options = ["--strength", 0.5, "--mask", "mask.png", "--keep-region", "mouth"]
    assert swap(*options)[0] == cli("swap", source, "in/a.png", "-o", "alone.png", *options)[0] == 0
    assert difference(Image.open("out/a.png"), Image.open("alone.png")) < 0.1
    Image.new("L", small[1].size, 100).save("mask.png")
    assert "another task's" in swap(*options)[1]


def test_a_video_is_refused_under_an_option_that_it_cannot_take(swap, small, tmp_path):
    write_clip(filled(tmp_path / "in", {"a.txt": b""}) / "clip.mp4", small[1:2] * 2)
    assert "clip.mp4: the option keep_regions is for photos, not videos" in swap("--keep-region", "mouth")[1]


def test_a_server_does_a_folder_too(swap, server, jpegs, blank, tmp_path):
    filled(tmp_path / "in", {"a.jpg": jpegs[1], "b.png": blank.read_bytes()})
    assert "b.png: no face was found\n" in swap("--server", server.address)[1]
    assert fates(tmp_path / "out") == {"a.jpg": "a.jpg", "b.png": "NO_FACE"}
    assert "1 already done" in swap("--server", server.address)[1]
    assert "another task's" in swap()[1]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.text += text


def test_a_resumed_runs_review_lists_every_face_and_keeps_names_as_text(
    cli, jpegs, blank, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    name = '<script>alert("{{7*7}}")&.jpg'
    filled(tmp_path, {f"in/{name}": jpegs[1], "in/kept.jpg": jpegs[2], "in/z<b>.png": blank.read_bytes()})
    command = [
        "anonymize",
        "in",
        "-o",
        "out",
        "--mode",
        "pixelate",
        "--keep",
        "in/kept.jpg",
        "--box",
        "0,0,9,9",
    ]
    assert cli(*command)[0] == 0
    written = outputs(tmp_path / "out")
    Path("in/zz<i>.png").write_text("not a photo")
    assert cli(*command, "--report", "r.json", "--report", "r.html", "--report", "r.jsonl")[0] == 1
    assert outputs(tmp_path / "out") == written
    photo, kept, empty, bad = json.loads(Path("r.json").read_text())["photos"]
    assert (photo["photo"], photo["output"], photo["size"]) == (f"in/{name}", f"out/{name}", [190, 200])
    assert [face["action"] for face in photo["faces"] + kept["faces"]] == [
        "hidden",
        "hidden",
        "kept",
        "hidden",
    ]
    assert len(empty["faces"]) == 1 and bad["error"]["reason"] == "BAD_IMAGE"
    page = Page(Path("r.html"))
    assert name in page.text and page.tags.count("rect") == 5 and not {"script", "b", "i"} & {*page.tags}
    assert records(Path("r.jsonl").read_bytes()) == records(tmp_path / "out")
