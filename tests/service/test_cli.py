import shutil

import pytest
from PIL import Image

from tests.support.pictures import difference


def test_swap_in_process_and_through_a_server(cli, server, portraits, tmp_path):
    source = shutil.copy(portraits[0], tmp_path / "照片 é.JPG")  # a PNG, whatever its name
    extras = ("--matte", tmp_path / "matte.png", "--sheet", tmp_path / "sheet.jpg")
    code, printed = cli("swap", source, portraits[1], "-o", tmp_path / "here.png", *extras)
    assert code == 0 and "likeness" in printed
    assert cli("swap", source, portraits[1], "-o", tmp_path / "there.png", "--server", server.address)[0] == 0
    assert difference(Image.open(tmp_path / "here.png"), Image.open(tmp_path / "there.png")) < 0.2
    assert Image.open(tmp_path / "matte.png").size == (600, 640)
    assert Image.open(tmp_path / "sheet.jpg").width == 3 * 256


@pytest.mark.parametrize("kind", ["missing", "text", "no face", "no server", "bad suffix"])
def test_a_failure_is_one_line_and_writes_nothing(cli, portraits, blank, tmp_path, kind):
    target = {"missing": tmp_path / "absent.png", "text": __file__, "no face": blank}.get(kind, portraits[1])
    options = ["--server", "localhost:1"] if kind == "no server" else []
    code, printed = cli(
        "swap",
        portraits[0],
        target,
        "-o",
        tmp_path / ("o.bmp" if kind == "bad suffix" else "o.png"),
        *options,
    )
    assert code == 1 and printed.startswith("afs: ") and "\n" not in printed
    assert not list(tmp_path.iterdir())


def test_an_input_is_replaced_only_when_asked(cli, portraits, tmp_path):
    target = shutil.copy(portraits[1], tmp_path / "target.png")
    (tmp_path / "link.png").hardlink_to(target)
    assert "--overwrite" in cli("swap", portraits[0], target, "-o", tmp_path / "link.png")[1]
    assert target.read_bytes() == portraits[1].read_bytes()
    assert cli("swap", portraits[0], target, "-o", target, "--overwrite")[0] == 0
    assert target.read_bytes() != portraits[1].read_bytes()


def test_faces_are_stored_used_and_deleted(cli, portraits, tmp_path):
    face = cli("faces", "create", portraits[0], "--name", "Ada", "--hours", 1)[1].strip()
    assert face in cli("faces", "list")[1] and "Ada" in cli("faces", "get", face)[1]
    assert cli("swap", face, portraits[1], "-o", tmp_path / "o.jpg")[0] == 0
    assert cli("faces", "delete", face)[0] == 0
    assert "no stored face" in cli("faces", "get", face)[1]


def test_settings_are_validated_together(cli, tmp_path):
    (tmp_path / "afs.yaml").write_text(
        "synthesis: {min_replicas: 3, max_replicas: 2}\nstyle: {replicas: 2}\n"
    )
    code, printed = cli("serve", "--config", tmp_path / "afs.yaml")
    assert code == 1 and "max_replicas is below" in printed and "style.replicas" in printed
