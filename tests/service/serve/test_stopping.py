"""Calls in flight are finished, whether one replica stops or the whole service."""

import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.processes import eventually
from tests.support.service import health, outcome, replicas, serving, suspended

EAGER = {"max_replicas": 2, "target_requests": 4, "upscale_delay": 0, "downscale_delay": 0}


def test_scaling_down_and_sigterm_lose_no_call(tmp_path, small):
    """One test, as a server is slow to start and this ends it."""
    with serving(
        tmp_path, {"gateway": EAGER | {"max_requests": 8, "connection_age": 2}, "synthesis": EAGER}
    ) as server:
        client = server.client(retries=0)

        def counts():
            return [len(replicas(server, name)) for name in ("gateway", "synthesis")]

        def swap():
            while (end := outcome(client.swap, *small[:2])) == "OVERLOADED":  # the probe below had its slot
                continue
            return end

        def swaps(pool):
            return [pool.submit(swap) for _ in range(8)]

        with ThreadPoolExecutor(8) as pool, suspended(replicas(server, "synthesis")):
            calls = swaps(pool)
            eventually(lambda: counts() == [2, 2], 80)
            for replica in replicas(server, "synthesis"):
                replica.resume()
        assert [call.result() for call in calls] == ["OK"] * 8
        eventually(lambda: client.swap(*small[:2]) and counts() == [1, 1], 120)

        children = server.descendants()
        with ThreadPoolExecutor(8) as pool, grpc.insecure_channel(server.address) as channel:
            watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest(), 120)
            with suspended(replicas(server, "style")):
                calls = swaps(pool)
                eventually(lambda: outcome(client.directions) == "OVERLOADED", 20)  # so all are in flight
                server.process.send_signal(signal.SIGTERM)
                assert [reply.status for reply in watch] == [1, 2]  # SERVING, NOT_SERVING
                eventually(lambda: outcome(client.directions) == "UNAVAILABLE", 10)
                assert health(server.address) == "NOT_SERVING" and not any(call.done() for call in calls)
        assert [call.result() for call in calls] == ["OK"] * 8
        assert server.survivors(children) == []
