"""The benchmark, on inputs small enough for a test. Its figures are not judged."""

import json
from dataclasses import replace

import pytest

from afs.bench import folders, inputs, stages
from afs.sdk.engine import Engine
from afs_models.errors import NoFaceError


@pytest.fixture
def bench(cli, tmp_path, monkeypatch):
    """Runs it, and returns its exit status, what it printed and its JSON."""
    for module, name in ((inputs, "CROWD"), (inputs, "CLIP_FRAMES"), (folders, "PHOTOS"), (stages, "BATCH")):
        monkeypatch.setattr(module, name, 2)

    def run(*arguments):
        code, printed = cli("bench", "--rounds", 1, "-o", tmp_path / "bench.json", *arguments)
        return code, printed, json.loads((tmp_path / "bench.json").read_text())

    return run


def test_every_group_is_timed_and_no_face_is_left_in_the_store(bench, local):
    before = list(local.list_faces())
    code, printed, figures = bench("--concurrency", 2, "--training", "--pack", "compact")
    assert code == 0 and not figures["refused"] and list(local.list_faces()) == before
    assert figures["packs"] == {"compact": figures["timings"]} and figures["peak_mb"] > 100
    for row in (
        "swap, 400 px, stored source",
        "swap by HiRes",
        "edit of a photo, smile",
        "swap, 2 callers",
        "anonymize, 2 faces",
        "video anonymize, a 720p frame",
        "folder swap, a 1350 px photo",
        "training step",
    ):
        assert row in printed and figures["timings"][row]["p50_ms"] > 0
    assert figures["timings"]["synthesis"]["gflop"] > 1


def test_a_server_is_timed_from_outside(bench, cli, server):
    code, _, figures = bench("--server", server.address, "--only", "folders")
    assert code == 0 and [row.split(",")[0] for row in figures["timings"]] == [
        "folder swap",
        "folder anonymize",
    ]
    assert "is timed in process" in cli("bench", "--server", server.address, "--only", "stages")[1]


def test_only_what_the_pack_lacks_is_left_out_and_a_refusal_fails_the_run(bench, local, monkeypatch):
    def refuse(*_, **__):
        raise NoFaceError("no face was found")

    lesser = replace(local.get_pack(), methods=["hires"])
    monkeypatch.setattr(Engine, "get_pack", lambda _: lesser)
    monkeypatch.setattr(Engine, "swap", refuse)
    code, printed, figures = bench("--pack", "compact")
    assert code == 1 and "swap by HiRes: refused: no face was found" in printed
    assert list(figures["timings"]) == ["detect", "invert", "sample"]
    assert figures["refused"] == [{"pack": "compact", "row": "swap by HiRes", "cause": "no face was found"}]
