"""The same task goes on from where it stopped, and no other does."""

import json
import os
import shutil
import tracemalloc
from pathlib import Path

import pytest

from afs.batch.places.folder import Folder
from afs.batch.stamp import local_maker
from afs.batch.tasks import Swap
from afs.batch.worker import Worker
from afs.settings import read_settings
from tests.support.pictures import encoded
from tests.support.runs import fates, filled, outputs, records


def test_only_what_has_changed_is_done_again(swap, small, jpegs, blank, tmp_path, monkeypatch):
    files = {"a.jpg": jpegs[1], "b.jpg": jpegs[2], "c.jpg": b"damaged", "d.bmp": encoded(small[3], "bmp")}
    folder = filled(tmp_path / "in", files | {"nobody.png": blank.read_bytes(), "same.jpg": jpegs[1]})
    assert "4 written, 0 already done, 2 failed" in swap()[1]

    Path("out/a.jpg").unlink()
    filled(folder, {"b.jpg": jpegs[3], "c.jpg": jpegs[3], "d.bmp.png": encoded(small[2])})
    os.utime(folder / "b.jpg", (0, 0))
    os.utime("out/b.jpg", (2**32, 2**32))  # by their times, the output would pass for a fresh one
    tried, attempt = [], Worker._attempt
    monkeypatch.setattr(Worker, "_attempt", lambda w, job: tried.append(job.entry.name) or attempt(w, job))
    code, printed = swap()
    assert sorted(tried) == ["a.jpg", "b.jpg", "c.jpg", "d.bmp", "d.bmp.png"]
    assert code == 1 and "5 written, 1 already done, 1 failed" in printed and "nobody.png: no face" in printed
    assert Path("out/b.jpg").read_bytes() == Path("out/c.jpg").read_bytes()
    assert fates(tmp_path / "out")["d.bmp"] == "d.bmp.png.png"


@pytest.mark.parametrize("records_survive", [True, False])
def test_a_stopped_run_writes_no_output_twice(records_survive, swap, jpegs, tmp_path, monkeypatch):
    filled(tmp_path / "in", {"a.jpg": jpegs[1], "b.jpg": jpegs[2]})
    photo, out = Swap.photo, tmp_path / "out"

    def interrupted(task, engine, data, *rest):
        if data == jpegs[2]:
            raise KeyboardInterrupt
        return photo(task, engine, data, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Swap, "photo", interrupted)
        assert swap("--jobs", 1)[0] == 130
    first = outputs(out)
    if not records_survive:  # as after a kill
        filled(out / ".afs", {"journal/00000000": b'{"file": "a.j', "drafts/0123.jpg": b"half"})
    assert swap("--report", "r.html") == (0, "1 written, 1 already done, 0 failed\n")
    assert outputs(out)["a.jpg"] == first.pop("a.jpg") and not first
    assert ("result" in records(out)["a.jpg"]) == records_survive
    assert ("left no record" in Path("r.html").read_text()) != records_survive
    assert not list(out.glob(".afs/*/*"))


def test_a_task_is_known_by_its_contents_and_not_by_their_names(cli, swap, source, jpegs, tmp_path):
    filled(tmp_path, {"in/a.jpg": jpegs[1], "who.jpg": jpegs[1], "other/a.jpg": jpegs[1]})
    assert swap("--face", "who.jpg")[0] == 0
    shutil.copy(source, "moved.jpg")
    Path("who.jpg").rename("them.jpg")
    same = ["--face", "them.jpg", "--jobs", 3, "--style-scale", 1]
    assert cli("swap", "moved.jpg", "./in/", "-o", "out", *same) == (
        0,
        "0 written, 1 already done, 0 failed\n",
    )

    filled(tmp_path, {"who.jpg": jpegs[2]})
    written = outputs(tmp_path / "out")
    for other in (
        swap("--face", "who.jpg"),
        swap(),
        swap(*same, "--identity-scale", 1.1),
        swap(*same, "--matte", "mattes"),
        cli("swap", "who.jpg", "in", "-o", "out", *same),
        cli("swap", source, "other", "-o", "out", *same),
        cli("anonymize", "in", "-o", "out"),
    ):
        assert other[0] == 1 and "another task's" in other[1]
    assert "holds other files" in cli("swap", source, "in", "-o", "other")[1]
    assert "holds the inputs" in cli("swap", source, "in", "-o", "in")[1]
    assert outputs(tmp_path / "out") == written


def test_a_pack_is_part_of_the_task_however_it_was_chosen(tmp_path, monkeypatch):
    makers = [local_maker(read_settings())]
    monkeypatch.setenv("AFS_MODELS", str(tmp_path))
    monkeypatch.setenv("AFS_PACK", "mine")
    for weights in (b"first", b"retrained"):
        filled(tmp_path / "packs/mine", {"pack.json": json.dumps({}).encode(), "style.safetensors": weights})
        makers.append(local_maker(read_settings()))
    assert len(set(makers)) == 3


def test_earlier_outputs_inside_the_input_are_not_swapped_again(cli, swap, source, jpegs, tmp_path):
    folder = filled(tmp_path / "in", {"a.jpg": jpegs[1], "first0.jpg": jpegs[1]})
    for already in (0, 2):
        printed = cli("swap", source, "in", "-o", "in/first")[1]
        assert printed == f"{2 - already} written, {already} already done, 0 failed\n"
    (folder / "link.jpg").symlink_to("first/a.jpg")
    assert swap()[0] == 0
    found = fates(tmp_path / "out")
    assert found["first/a.jpg"] == found["link.jpg"] == "EARLIER_OUTPUT"
    assert set(outputs(tmp_path / "out")) == {"a.jpg", "first0.jpg"}
    assert "2 written" in cli("anonymize", "in/first", "-o", "hidden", "--mode", "solid")[1]  # meant


def test_a_second_run_is_kept_out(swap, jpegs, tmp_path):
    filled(tmp_path / "in", {"a.jpg": jpegs[1]})
    with Folder(tmp_path / "out").held():
        assert "another run is writing to out" in swap()[1]
    assert swap()[0] == 0


def test_memory_does_not_grow_with_the_number_of_files(swap, tmp_path):
    peaks = []
    for count in (1500, 6000):
        filled(tmp_path / "in", {f"{n:0100}": b"" for n in range(count)})
        tracemalloc.start()
        assert f"{count} not media" in swap("--jobs", 1)[1]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 4500 * 100  # less than their names take
