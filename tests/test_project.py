"""The project as a whole: its contract, its packaging, and the examples in its docs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image

from tests.support.pictures import scene
from tests.support.programs import ROOT, output, program


def test_the_contract_lints_and_its_stubs_have_not_drifted(tmp_path):
    output(program("buf"), "lint", cwd=ROOT / "protos")
    targets = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    output(
        sys.executable,
        "-m",
        "grpc_tools.protoc",
        "-Iprotos",
        *targets,
        "protos/afs/v1/face_swap.proto",
        cwd=ROOT,
    )
    stubs = list((tmp_path / "afs/v1").iterdir())
    assert len(stubs) == 3
    for stub in stubs:
        assert stub.read_text() == (ROOT / "services/afs/v1" / stub.name).read_text(), "run `make stubs`"


def test_the_wheel_serves_as_a_client_alone_and_with_its_extra(server, portraits, blank, tmp_path):
    output(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    output(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python, pip = tmp_path / "venv/bin/python", [sys.executable, "-m", "pip", "--python"]
    output(*pip, python, "install", "--no-compile", *tmp_path.glob("*.whl"))
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    swap = [python.with_name("afs"), "swap", *portraits[:2], "-o", "out.png"]

    assert not re.search("^(torch|ray|opencv)", output(*pip, python, "list"), re.MULTILINE)
    assert "likeness" in output(*swap, "--server", server.address, cwd=tmp_path, env=clean)
    refusal = subprocess.run(swap, cwd=tmp_path, env=clean, capture_output=True, text=True)
    assert refusal.returncode == 1 and '".[local]"' in refusal.stderr and "Traceback" not in refusal.stderr

    # Borrow torch and the rest from here. The checkout itself is not on that path.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "extras.pth").write_text(sysconfig.get_path("purelib"))
    assert "likeness" in output(*swap, cwd=tmp_path, env=clean)
    failure = subprocess.run(
        [*swap[:3], blank, "-o", "none.png"], cwd=tmp_path, env=clean, capture_output=True, text=True
    )
    assert (failure.returncode, failure.stderr) == (1, f"afs: {blank}: no face was found\n")


def examples(page, language):
    """Blocks marked `sh` and `python` are run. Those marked `shell` need more than a test has."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p, "(?:sh|python)")], ids=lambda page: page.name
)
def test_the_examples_run(page, server, faces, portraits, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    for name, photo in zip(("source", "target", "third", "photos/a"), portraits, strict=True):
        shutil.copy(photo, f"{name}.jpg")
    scene((600, 320), (faces[1], 260, 25, 35), (faces[3], 220, 340, 50)).save("group.jpg")
    faces[0].reduce(4).save("selfie.jpg")
    Image.linear_gradient("L").resize(Image.open("target.jpg").size).save("mask.png")
    pillow_heif.from_pillow(faces[1].reduce(4)).save("phone.heic", color_primaries=12)
    for block in examples(page, "sh"):
        script = block.replace("localhost:9000", server.address)
        if all(line.startswith("afs ") for line in script.splitlines()):  # spare each its start-up
            for line in script.splitlines():
                code, printed = cli(*shlex.split(line, comments=True)[1:])
                assert code == 0, f"{line}\n{printed}"
        else:
            path = f"{Path(program('grpcurl')).parent}:{os.environ['PATH']}"
            output("bash", "-euo", "pipefail", "-c", script, env=os.environ | {"PATH": path})
            assert (tmp_path / "swap.png").read_bytes().startswith(b"\x89PNG")
    exec("\n".join(examples(page, "python")).replace("localhost:9000", server.address), {})


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
