import hashlib
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from afs_models.errors import ModelError
from afs_models.packs.cache import Wheel, cached
from afs_models.packs.downloads import Model, fetched
from afs_models.packs.fetch import fetch

BODY = b"weights" * 1000
DIGEST = hashlib.sha256(BODY).hexdigest()


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/quota": b"<html>Quota exceeded</html>", "/wrong": BODY[::-1]}.get(self.path, BODY)
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Type", "text/html" if self.path == "/quota" else "application/octet-stream")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/cut" else body)


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def host():
    with serving(Host) as url:
        yield url


@pytest.mark.parametrize(
    ("path", "digest", "cause"),
    [
        ("quota", None, "quota"),
        ("cut", None, "IncompleteRead"),
        ("wrong", DIGEST, "SHA256"),
        ("absent", None, "404"),
    ],
)
def test_a_bad_source_is_named_and_the_next_is_tried(host, tmp_path, path, digest, cause):
    with pytest.raises(ModelError, match=cause):
        fetch([f"{host}/{path}"], tmp_path / "file", digest)
    assert not list(tmp_path.iterdir())
    fetch([f"{host}/{path}", f"{host}/good"], tmp_path / "file", digest)
    assert (tmp_path / "file").read_bytes() == BODY


def test_an_interrupted_fill_leaves_nothing_and_concurrent_ones_run_once(tmp_path):
    fills = []

    def fill(folder):
        (folder / "half").touch()
        fills.append(folder)
        if len(fills) == 1:
            raise KeyboardInterrupt
        time.sleep(0.2)

    with pytest.raises(KeyboardInterrupt):
        cached(tmp_path / "model", fill)
    assert not list(tmp_path.rglob("half"))
    with ThreadPoolExecutor(4) as pool:
        assert all(
            (folder / "half").exists() for folder in pool.map(cached, [tmp_path / "model"] * 4, [fill] * 4)
        )
    assert len(fills) == 2


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """Served from a host of the user's choice, and large enough for pip to report its progress."""
    (index := tmp_path / "index").mkdir()
    with zipfile.ZipFile(path := index / "model-1-py3-none-any.whl", "w") as file:
        file.writestr("model/weights", BODY)
        file.writestr("model/padding", bytes(2**20))
        file.writestr("model-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: model\nVersion: 1\n")
        file.writestr("model-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setattr(SimpleHTTPRequestHandler, "log_message", lambda *_: None)
    with serving(partial(SimpleHTTPRequestHandler, directory=index)) as url:
        for name, value in {"NO_INDEX": "1", "NO_CACHE_DIR": "1", "FIND_LINKS": url}.items():
            monkeypatch.setenv(f"PIP_{name}", value)
        yield Wheel("model==1", path.stat().st_size, {"model/weights": DIGEST})


def test_wheels_come_through_the_users_pip_settings_and_are_checked(wheel, tmp_path):
    arrived = []
    wheel.unpack(tmp_path, arrived.append)
    assert (tmp_path / "weights").read_bytes() == BODY and arrived[-1] == wheel.size
    for bad, cause in (
        (replace(wheel, files={"model/weights": "0"}), "SHA-256"),
        (replace(wheel, requirement="model==2"), "cannot download.*No matching distribution"),
    ):
        with pytest.raises(ModelError, match=cause):
            fetched(tmp_path, [Model("bad", "weights", bad)])
        assert not (tmp_path / "bad").exists()


def test_the_first_run_shows_one_bar_and_nothing_of_pip(wheel, tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    wanted = [Model(folder, "weights", wheel) for folder in ("first", "second")]
    assert [file.read_bytes() for file in fetched(tmp_path, wanted)] == [BODY, BODY]
    printed = "".join(capfd.readouterr())
    assert printed.count("\n") == 1 and "100%" in printed
    assert all(state.startswith("Downloading models") for state in printed.strip().split("\r"))
    fetched(tmp_path, wanted)
    assert not any(capfd.readouterr())
