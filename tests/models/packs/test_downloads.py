import hashlib
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from afs_models.errors import ModelError
from afs_models.packs.cache import Wheel, cached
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


@pytest.fixture
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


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


def test_wheels_come_through_the_users_pip_settings_and_are_checked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "model-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("model/weights", BODY)
        wheel.writestr("model-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: model\nVersion: 1\n")
        wheel.writestr("model-1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    assert (
        cached(tmp_path / "good", Wheel("model==1", {"model/weights": DIGEST}).unpack) / "weights"
    ).read_bytes() == BODY
    for wheel, cause in (
        (Wheel("model==1", {"model/weights": "0"}), "SHA-256"),
        (Wheel("model==2", {}), "cannot download"),
    ):
        with pytest.raises(ModelError, match=cause):
            cached(tmp_path / "bad", wheel.unpack)
        assert not (tmp_path / "bad").exists()
