"""Output folders that version 0.1.0 began still resume."""

import shutil
from pathlib import Path

import pytest

from afs.batch import released
from tests.support.programs import ROOT
from tests.support.runs import outputs

V1 = ROOT / "tests/fixtures/v1"
BEGUN_IN = Path("/tmp/afs-fixture")  # which is part of each stamp
COMMANDS = {
    "swapped": "swap 14.jpg photos",
    "anonymous": "anonymize photos",
    "latent": "swap face.safetensors photos --face 0.jpg --identity-scale 1.2 --pack compact",
    "chosen": "swap 0.jpg photos --source-face 0 --face all --method hires",
    "stored": "swap face:37871e88b9e4f812b3012fadfce78c2a photos --face 0 --data store",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_it_resumes_under_the_same_command_and_no_other(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, copy in (("photos", "."), ("store", "store"), ("folders/photos", "photos")):
        shutil.copytree(V1 / folder, copy, dirs_exist_ok=True)
    shutil.copy(V1 / "face.safetensors", ".")
    shutil.copytree(V1 / "folders" / name, name, copy_function=shutil.copy)  # so it is newer than its input
    digest = released._digest
    monkeypatch.setattr(
        released, "_digest", lambda folder, *task: digest(BEGUN_IN / folder.relative_to(tmp_path), *task)
    )
    command, begun = [*COMMANDS[name].split(), "-o", name], outputs(tmp_path / name)

    other = ["--mode", "blur"] if name == "anonymous" else ["--matte", "mattes"]
    assert "another task's" in cli(*command, *other)[1]
    printed = cli(*command)[1]
    nobody_like_the_reference = name == "latent"
    assert (
        "0 written, 1 already done" if nobody_like_the_reference else "1 written, 1 already done"
    ) in printed
    assert outputs(tmp_path / name)["a.jpg"] == begun["a.jpg"]
