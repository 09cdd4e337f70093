"""Retries and temporary credentials, against MinIO. Only AWS's token exchange is a stand-in."""

import http.client
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from minio.credentials import AssumeRoleProvider

from afs.errors import StoreUnavailableError
from afs.settings import S3
from afs.storage.s3 import S3Store
from afs_models.errors import InvalidInputError
from tests.support.processes import S3_KEYS

SLOW_DOWN = 503, "<Error><Code>SlowDown</Code></Error>"
GRANT = """<R><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>{0.access_key}</AccessKeyId><SecretAccessKey>{0.secret_key}</SecretAccessKey>
<SessionToken>{0.session_token}</SessionToken><Expiration>2000-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></R>"""


@contextmanager
def http_server(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, text = answer(self)
            self.send_response(status)
            self.send_header("Content-Type", "application/xml")
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def held(minio, monkeypatch):
    """A bucket with one object, and the root's keys in the environment."""
    for name in ("AWS_SESSION_TOKEN", "AWS_WEB_IDENTITY_TOKEN_FILE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in S3_KEYS.items():
        monkeypatch.setenv(name, value)
    store = S3Store(s3 := S3(endpoint=minio.url, bucket="held"))
    store.create()
    store.put("a", b"text")
    return s3


@pytest.fixture
def temporary(minio):
    user, password = S3_KEYS.values()
    return AssumeRoleProvider(sts_endpoint=minio.url, access_key=user, secret_key=password).retrieve()


def test_a_busy_store_is_asked_again(held, minio):
    refusals = [SLOW_DOWN] * 3

    def answer(request):
        if refusals:
            return refusals.pop()
        connection = http.client.HTTPConnection("127.0.0.1", minio.port)
        connection.request("GET", request.path, headers=dict(request.headers))
        return (reply := connection.getresponse()).status, reply.read().decode()

    with http_server(answer) as url:
        assert S3Store(S3(endpoint=url, bucket="held")).get("a") == b"text"


def test_a_session_token_is_sent(held, temporary, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", temporary.access_key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", temporary.secret_key)
    with pytest.raises(StoreUnavailableError):
        S3Store(held).get("a")
    monkeypatch.setenv("AWS_SESSION_TOKEN", temporary.session_token)
    assert S3Store(held).get("a") == b"text"


def test_web_identity_follows_its_rotating_token_and_nothing_else_is_tried(
    held, temporary, monkeypatch, tmp_path
):
    for name in S3_KEYS:
        monkeypatch.delenv(name)
    with pytest.raises(InvalidInputError, match="instance_credentials"):
        S3Store(held)
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(file := tmp_path / "token"))
    monkeypatch.setenv("AWS_ROLE_ARN", "the-role")
    asked = []

    def answer(request):
        query = parse_qs(urlsplit(request.path).query)
        asked.append((*query["RoleArn"], *query["WebIdentityToken"]))
        return (403, "") if "revoked" in asked[-1] else (200, GRANT.format(temporary))

    with http_server(answer) as url:
        store = S3Store(held.model_copy(update={"sts_endpoint": url}))
        for token in ("first", "second"):
            file.write_text(token)
            assert store.get("a") == b"text"
        file.write_text("revoked")
        with pytest.raises(StoreUnavailableError, match="temporary credentials") as failure:
            store.get("a")
    assert asked == [("the-role", token) for token in ("first", "second", "revoked")]
    assert "revoked" not in str(failure.value)
