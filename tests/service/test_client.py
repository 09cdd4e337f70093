"""The client against small stand-in servers, for what a healthy real one never does."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager

import grpc
import pytest

import afs
from afs.api.status import to_status
from afs.errors import UnavailableError
from afs.v1 import face_swap_pb2 as pb
from afs.v1 import face_swap_pb2_grpc as rpc
from afs_models.errors import NoFaceError
from tests.support.certificates import issue


class Flaky(rpc.FaceSwapServiceServicer):
    def __init__(self, *failures):
        self.failures, self.calls = list(failures), []

    def ListDirections(self, request, context):
        self.calls.append(dict(context.invocation_metadata())["authorization"])
        if self.failures:
            context.abort_with_status(to_status(self.failures.pop(0)))
        return pb.ListDirectionsResponse(directions=[pb.Direction(part=pb.PART_STYLE)])

    def Chain(self, request, context):
        for n in range(3):
            if n == 2 and self.failures:
                context.abort_with_status(to_status(self.failures.pop()))
            yield pb.ChainResponse(result=pb.Result(image=bytes([n]), format=pb.IMAGE_FORMAT_PNG))


@contextmanager
def serving(servicer, credentials=None):
    server = grpc.server(ThreadPoolExecutor(2))
    rpc.add_FaceSwapServiceServicer_to_server(servicer, server)
    port = (
        server.add_secure_port("127.0.0.1:0", credentials)
        if credentials
        else server.add_insecure_port("127.0.0.1:0")
    )
    server.start()
    yield f"localhost:{port}"
    server.stop(0)


def test_only_passing_failures_are_retried():
    servicer = Flaky(UnavailableError("down"), NoFaceError("no face"))
    with serving(servicer) as address, pytest.raises(NoFaceError):
        afs.connect(address, token="t").directions()
    assert servicer.calls == ["Bearer t"] * 2


def test_a_retried_stream_delivers_each_result_once():
    with serving(Flaky(UnavailableError("down"))) as address:
        assert [result.data for result in afs.connect(address).chain(b"a", [b"b"] * 3)] == [
            b"\0",
            b"\1",
            b"\2",
        ]


def test_tls_checks_the_certificate(tmp_path):
    certificate, key = issue(tmp_path, "subjectAltName=DNS:localhost")
    with serving(
        Flaky(), grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())])
    ) as address:
        assert afs.connect(address, ca=tmp_path / "ca.pem").directions()
        with pytest.raises(UnavailableError):
            afs.connect(address, tls=True, retries=0).directions()


def test_the_local_token_goes_to_no_other_host(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("local-secret\n")
    monkeypatch.setenv("AFS_TOKEN_FILE", str(tmp_path / "token"))
    assert "local-secret" in str(afs.connect_async("localhost:1").transport.metadata)
    assert "local-secret" not in str(afs.connect_async("afs.example:1").transport.metadata)


def test_the_asyncio_client_has_every_method():
    assert {name for name in vars(afs.AsyncEngine) if name[0] != "_"} <= set(vars(afs.Engine))


def test_the_asyncio_client_retries_resumes_and_keeps_the_loop_free():
    async def calls(engine):
        async with engine:
            retried = asyncio.create_task(engine.directions())
            while not servicer.calls:
                await asyncio.sleep(0)
            assert not retried.done()
            with pytest.raises(NoFaceError, match="no face"):
                await retried
            servicer.failures = [UnavailableError("down")]
            return [result.data async for result in engine.chain(b"a", [b"b"] * 3)]

    servicer = Flaky(UnavailableError("down"), NoFaceError("no face"))
    with serving(servicer) as address:
        assert asyncio.run(calls(afs.connect_async(address, token="t"))) == [b"\0", b"\1", b"\2"]
    assert servicer.calls == ["Bearer t"] * 2


def test_leaving_a_stream_or_cancelling_a_task_ends_the_call_on_the_server():
    class Endless(rpc.FaceSwapServiceServicer):
        ended = threading.Semaphore(0)

        def Chain(self, request, context):
            context.add_callback(self.ended.release)
            while True:
                yield pb.ChainResponse(result=pb.Result(format=pb.IMAGE_FORMAT_PNG))

    async def cancelled(engine):
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(None) as limit, aclosing(engine.chain(b"a", [b"b"])) as results:
                async for _ in results:
                    limit.reschedule(0)
        return await asyncio.to_thread(Endless.ended.acquire, timeout=20)

    with serving(Endless()) as address:
        results = afs.connect(address).chain(b"a", [b"b"])
        next(results), results.close()
        assert Endless.ended.acquire(timeout=20)
        assert asyncio.run(cancelled(afs.connect_async(address)))
