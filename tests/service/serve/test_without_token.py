"""Callers without a token cost others nothing, and still get health and reflection."""

import threading
from contextlib import suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from afs.serve.public import MOST_WATCHERS
from tests.support.service import MIB, health, peaks, replicas

SWAP = "/afs.v1.FaceSwapService/Swap"
CHECK, WATCH = "/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        yield channel


def test_watchers_take_no_slot_and_a_token_gets_past_their_limit(server, remote, channel, small, home):
    def watch(**options):
        return health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest(), 120, **options)

    watchers = [watch() for _ in range(MOST_WATCHERS)]
    assert {next(watcher).status for watcher in watchers} == {health_pb2.HealthCheckResponse.SERVING}
    assert health(server.address) == "SERVING" and remote.swap(*small[:2]).faces
    with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
        next(watch())
    token = (home / "token_file").read_text().strip()
    assert next(watch(metadata=[("authorization", f"Bearer {token}")])).status


def test_requests_that_never_arrive_are_not_waited_for(server, remote, channel, small):
    over = threading.Event()

    def silence():
        over.wait(60)
        yield from ()

    try:
        calls = [channel.stream_unary(SWAP).future(silence(), timeout=30) for _ in range(100)]
        assert {call.code() for call in calls} == {grpc.StatusCode.UNAUTHENTICATED}
        assert list(channel.stream_stream(REFLECT)(silence(), timeout=30)) == []
        assert "afs.v1.FaceSwapService" in ProtoReflectionDescriptorDatabase(channel).get_services()
        assert remote.swap(*small[:2]).faces
    finally:
        over.set()


@pytest.mark.parametrize("method", [SWAP, CHECK, WATCH])
def test_large_requests_are_not_read(server, channel, method):
    body = bytes(100 * MIB)
    with peaks(replicas(server, "gateway")) as most:
        [before] = most
        calls = [channel.unary_stream(method)(body, timeout=2) for _ in range(4)]
        for call in calls:
            with suppress(grpc.RpcError):
                list(call)
    assert most[0] < before + 50
