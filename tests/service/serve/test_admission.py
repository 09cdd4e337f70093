"""Calls are admitted by their bytes and pixels, and memory comes back."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afs.api.status import from_failure
from afs.serve import requests
from afs.serve.admission import Budget
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import InvalidInputError
from tests.support.processes import eventually
from tests.support.service import MIB, peaks, replicas, resident, suspended


@pytest.fixture
def raw_call(server, home):
    metadata = [("authorization", f"Bearer {(home / 'token_file').read_text().strip()}")]

    def call(method, body):
        try:
            channel.unary_unary(f"/afs.v1.FaceSwapService/{method}")(body, 120, metadata)
        except grpc.RpcError as failure:
            return from_failure(failure, server.address).reason
        return "OK"

    with grpc.insecure_channel(server.address) as channel:
        yield call


def test_large_photos_take_the_memory_of_one_and_give_it_back(server, remote, small, huge):
    processes = replicas(server, "")
    remote.swap(*small[:2])
    before = sum(map(resident, processes))
    with peaks(processes) as most, ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: remote.swap(small[0], huge, format="jpeg").faces, range(3)))
    assert sum(most) < before + 2800  # one swap takes 2,000 MiB, over two stages
    eventually(lambda: sum(map(resident, processes)) < before + 300, 20)


def test_bytes_beyond_the_budget_are_refused_and_small_calls_go_on(server, raw_call):
    photo = pb.Input(image=bytes(120 * MIB))
    body = pb.SwapRequest(source=photo, target=photo).SerializeToString()
    with ThreadPoolExecutor(4) as pool, suspended(replicas(server, "inversion")):
        calls = [pool.submit(raw_call, "Swap", body) for _ in range(4)]
        eventually(lambda: sum(call.done() for call in calls) >= 2, 25)
        assert raw_call("ListFaces", b"") == "OK"
        for replica in replicas(server, "inversion"):
            replica.resume()
    ends = Counter(call.result() for call in calls)
    assert ends["OVERLOADED"] >= 2 and ends["BAD_IMAGE"] >= 1 and len(ends) == 2


def test_a_request_that_would_swell_when_parsed_is_refused(raw_call):
    empty_alias = pb.AnonymizeRequest(aliases=[pb.Alias()]).SerializeToString()
    assert raw_call("Anonymize", empty_alias * 10_000_000) == "LIMIT_EXCEEDED"
    assert raw_call("Anonymize", b"\xff\xff") == "INVALID_INPUT"


@given(st.binary(max_size=12))
def test_requests_are_read_as_protobuf_reads_them(tail):
    data = pb.SampleRequest(seed=2**31, truncation=0.5).SerializeToString()
    assert requests.parse(pb.SampleRequest, data) == pb.SampleRequest.FromString(data)
    try:
        parsed = requests.parse(pb.SampleRequest, data + tail)
    except InvalidInputError:
        return
    assert parsed.SerializeToString() == pb.SampleRequest.FromString(data + tail).SerializeToString()


@given(st.lists(st.tuples(st.integers(1, 14), st.integers(0, 4), st.booleans()), max_size=12))
def test_a_budget_is_kept_and_shared_in_order_whoever_gives_up(calls):
    budget, started = Budget(10, "things"), []

    async def call(n, amount, steps):
        async with budget.wait_for(amount):
            assert budget.used <= 10 or budget.used == amount
            started.append(n)
            for _ in range(steps):
                await asyncio.sleep(0)

    async def run():
        tasks = [asyncio.create_task(call(n, amount, steps)) for n, (amount, steps, _) in enumerate(calls)]
        for task, (_, _, gives_up) in zip(tasks, calls, strict=True):
            await asyncio.sleep(0)
            if gives_up:
                task.cancel()
        ends = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 10)
        assert not [end for end in ends if isinstance(end, Exception)]

    asyncio.run(run())
    assert started == sorted(started) and budget.used == 0
    assert set(started) >= {n for n, (_, _, gives_up) in enumerate(calls) if not gives_up}
