"""Faults, load and metrics, with a real Ray, MinIO and Prometheus. Every load is bounded."""

import json
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import yaml

import afs
from afs.errors import DeadlineError, NotFoundError, StoreUnavailableError, UnauthenticatedError
from afs.serve.embedded import free_port
from tests.support.pictures import encoded, scene
from tests.support.processes import Minio, Prometheus, afs_process, eventually

TENANTS = {"red": "red-token-0123456789", "blue": "blue-token-0123456789"}
TWO = {"min_replicas": 2, "threads": 1}
SETTINGS = {
    "gateway": {"max_requests": 32},
    "inversion": TWO,
    "style": TWO,
    "synthesis": TWO | {"max_replicas": 3, "target_requests": 4, "upscale_delay": 2},
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder, port, metrics = tmp_path_factory.mktemp("production"), free_port(), free_port()
    (folder / "afs.yaml").write_text(yaml.dump(SETTINGS | {"port": port, "metrics_port": metrics}))
    with Minio(folder) as minio, Prometheus(folder, [metrics]) as prometheus:
        env = minio.settings("afs") | {"AFS_TENANTS": json.dumps(TENANTS)}
        with afs_process("serve", "--config", folder / "afs.yaml", log=folder / "afs.log", env=env) as server:
            server.minio, server.prometheus = minio, prometheus
            server.client = lambda tenant="red", **options: afs.connect(
                f"localhost:{port}", token=TENANTS.get(tenant, tenant), **options
            )
            yield server.said("ready")


@pytest.fixture(scope="module")
def small(faces):
    return [encoded(scene((300, 300), (face, 260, 20, 20))) for face in faces]


def replicas(service, stage):
    return service.descendants(f"ServeReplica:afs:{stage}")


def test_prometheus_counts_the_calls(service, small, blank):
    client = service.client()
    for _ in range(3):
        client.swap(*small[:2])
    with pytest.raises(afs.AfsError):
        client.swap(small[0], blank)
    wanted = {
        'ray_afs_requests_total{method="Swap",status="OK"}': 3,
        'ray_afs_requests_total{method="Swap",status="INVALID_ARGUMENT"}': 1,
        'ray_afs_refusals_total{reason="NO_FACE"}': 1,
        "ray_afs_faces_total": 3,
        'ray_afs_stage_seconds_count{deployment="synthesis"}': 3,
        'ray_afs_stage_jobs_total{deployment="inversion"}': 8,
        "ray_afs_store_up": 1,
    }
    eventually(lambda: {query: sum(service.prometheus.values(query)) for query in wanted} == wanted)
    assert len(service.prometheus.values("ray_afs_stage_queue")) == 3
    assert service.prometheus.values("ray_afs_store_seconds_count")


def test_stages_are_called_over_grpc(service, small):
    service.client().swap(*small[:2])
    [gateway] = replicas(service, "gateway")
    dialled = {c.raddr.port for c in gateway.net_connections() if c.raddr}
    for stage in ("inversion", "style", "synthesis"):
        # A replica listens twice: for actor calls on Ray's node address, and for gRPC everywhere.
        everywhere = {
            c.laddr.port
            for p in replicas(service, stage)
            for c in p.net_connections()
            if c.status == "LISTEN" and c.laddr.ip in ("::", "0.0.0.0")
        }
        assert dialled & everywhere


def test_a_tenant_sees_only_its_own_faces(service, small):
    red, blue = service.client("red"), service.client("blue")
    face = red.create_face(small[0])
    assert not list(blue.list_faces())
    for call in (
        lambda: blue.get_face(face.id),
        lambda: blue.delete_face(face),
        lambda: blue.swap(face, small[1]),
    ):
        with pytest.raises(NotFoundError):
            call()
    with pytest.raises(UnauthenticatedError):
        service.client("green-token-0123456789").get_face(face.id)
    assert red.get_face(face.id).id == face.id


def test_swaps_go_on_without_the_store_and_nothing_is_lost(service, small):
    client = service.client(retries=0)
    face = client.create_face(small[0])
    service.minio.process.kill()
    service.minio.process.wait()
    assert client.swap(*small[:2]).faces
    with pytest.raises(StoreUnavailableError):
        client.swap(face, small[1])
    service.minio.start()
    np.testing.assert_array_equal(service.client().get_face(face.id).latent, face.latent)


@pytest.mark.parametrize("stage", ["inversion", "style", "synthesis"])
def test_killing_a_replica_fails_no_call(service, small, stage):
    client, victim, done = service.client(retries=0), replicas(service, stage)[0], threading.Event()

    def call(n):
        result = client.swap(small[n % 4], small[0], format="jpeg")
        done.set()
        return result

    with ThreadPoolExecutor(4) as pool:
        victim.suspend() if stage == "style" else None  # too quick to be caught holding a job otherwise
        results = pool.map(call, range(12))
        done.wait(3)
        victim.kill()
        assert len([result for result in results if result.faces]) == 12
    eventually(lambda: len(replicas(service, stage)) >= 2, 120)


def test_concurrent_callers_each_get_their_own_face(service, local, small, blank):
    client, latents = service.client(), [local.invert(photo) for photo in small]
    wanted = [np.asarray(local.swap(latent, small[0]).latent) for latent in latents[:2]]

    def call(n):
        if n % 8 == 7:
            with pytest.raises(afs.AfsError, match="no face"):
                client.swap(blank, small[0])
            return
        result = client.mix([(latents[0], n), (latents[1], 31 - n)], [small[0]], format="jpeg")
        np.testing.assert_allclose(result.latent, (n * wanted[0] + (31 - n) * wanted[1]) / 31, atol=2e-3)

    with ThreadPoolExecutor(32) as pool:
        assert len(list(pool.map(call, range(32)))) == 32


def test_overload_is_refused_and_scales_one_stage_alone(service):
    client, ends = service.client(retries=0), Counter()

    def call(seed):
        try:
            client.sample(seed, format="jpeg")
            return "OK"
        except afs.AfsError as error:
            return error.reason

    with ThreadPoolExecutor(64) as pool:  # 30 a second, where two cores sustain about three
        futures = []
        for seed in range(360):
            futures.append(pool.submit(call, seed))
            time.sleep(1 / 30)
        ends.update(future.result() for future in futures)
    assert set(ends) == {"OK", "OVERLOADED"}
    eventually(lambda: len(replicas(service, "synthesis")) == 3)
    assert len(replicas(service, "inversion")) == len(replicas(service, "style")) == 2
    assert service.client().sample(1).faces


def test_a_deadline_cancels_the_rest_of_the_work(service, local, small):
    latent = local.invert(small[0])

    def work_of(call):
        """The CPU seconds that synthesis spends on a call, until it is idle again."""

        def spent():
            return sum(sum(replica.cpu_times()[:2]) for replica in replicas(service, "synthesis"))

        def idle():
            before = spent()
            time.sleep(1)
            return spent() - before < 0.3

        eventually(idle)
        start = spent()
        call()
        eventually(idle)
        return spent() - start

    def cut_short():
        with pytest.raises(DeadlineError):
            list(service.client(timeout=1).chain(latent, [latent] * 64))

    assert work_of(cut_short) < 4 * work_of(lambda: list(service.client().chain(latent, [latent] * 6)))
    eventually(lambda: service.prometheus.values('ray_afs_requests_total{method="Chain",status="CANCELLED"}'))


def test_sigterm_leaves_no_process_behind(service):
    """Last, as it ends the service."""
    assert service.survivors_of(signal.SIGTERM) == []
