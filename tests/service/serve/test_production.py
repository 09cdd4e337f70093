"""Faults, load and metrics, with a real Ray, MinIO and Prometheus. Every load is bounded."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import numpy as np
import psutil
import pytest

import afs
from afs.errors import DeadlineError, NotFoundError, StoreUnavailableError, UnauthenticatedError
from afs.serve.embedded import free_port
from tests.support.clips import changes, write_clip
from tests.support.pictures import scene
from tests.support.processes import Minio, Prometheus, eventually
from tests.support.service import (
    STAGES,
    interrupted_jobs,
    outcome,
    repeating,
    replicas,
    resident,
    serving,
    suspended,
)

TWO = {"min_replicas": 2, "threads": 1}
MOST_CALLS = 32
SETTINGS = {
    "gateway": {"max_requests": MOST_CALLS},
    "inversion": TWO,
    "style": TWO | {"batch_wait": 0.2},  # or it would be too quick to be caught with a job
    "synthesis": TWO | {"max_replicas": 3, "target_requests": 4, "upscale_delay": 2},
}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder, metrics = tmp_path_factory.mktemp("production"), free_port()
    with (
        Minio(folder) as minio,
        Prometheus(folder, [metrics]) as prometheus,
        serving(folder, SETTINGS | {"metrics_port": metrics}, minio.settings("afs")) as server,
    ):
        server.minio, server.prometheus = minio, prometheus
        yield server


def warm_replicas(service, stage):
    """A replica listens for gRPC on every interface, but only once its models are loaded."""
    return [replica for replica in replicas(service, stage) if grpc_ports(replica)]


def grpc_ports(replica):
    with suppress(psutil.Error):
        listening = (c.laddr for c in replica.net_connections() if c.status == "LISTEN")
        return {address.port for address in listening if address.ip in ("::", "0.0.0.0")}
    return set()


@pytest.fixture(autouse=True)
def at_full_strength(service):
    eventually(lambda: all(len(warm_replicas(service, stage)) >= 2 for stage in STAGES), 120)


def test_prometheus_counts_the_calls(service, small, blank):
    """No other test here edits a face, so these series are this one's alone."""
    client, ok = service.client(), 'ray_afs_requests_total{method="Edit",status="OK"}'

    def total(query):
        return sum(service.prometheus.values(query))

    at_least = {
        'ray_afs_refusals_total{reason="NO_FACE"}': 1,
        "ray_afs_faces_total": 3,
        'ray_afs_stage_seconds_count{deployment="synthesis"}': 3,
        'ray_afs_stage_jobs_total{deployment="inversion"}': 4,
    }
    wanted = {query: total(query) + more for query, more in at_least.items()}
    for _ in range(3):
        client.edit(small[0], identity_scale=2)
    assert outcome(client.edit, blank, identity_scale=2) == "NO_FACE"
    eventually(lambda: total(ok) == 3 and total(ok.replace("OK", "INVALID_ARGUMENT")) == 1)
    eventually(lambda: all(total(query) >= least for query, least in wanted.items()))
    eventually(lambda: total("ray_afs_store_up") == total("ray_afs_protection_up") == 1)
    assert len(service.prometheus.values("ray_afs_stage_queue")) == 3
    assert service.prometheus.values("ray_afs_store_seconds_count")


def test_stages_are_called_over_grpc(service, small):
    service.client().swap(*small[:2])
    [gateway] = replicas(service, "gateway")
    dialled = {c.raddr.port for c in gateway.net_connections() if c.raddr}
    for stage in STAGES:  # its other port, for actor calls, is on Ray's node address alone
        assert any(dialled & grpc_ports(replica) for replica in replicas(service, stage))


def test_a_video_is_shared_among_replicas_with_no_join_and_its_frames_are_counted(
    service, local, faces, small, tmp_path
):
    frames = [scene((240, 240), (faces[1], 200, n, 20)) for n in range(18)]
    clip, here, there = (
        write_clip(tmp_path / "clip.mp4", frames),
        tmp_path / "here.mp4",
        tmp_path / "there.mp4",
    )
    local.swap_video(small[0], clip, here)
    service.client().swap_video(small[0], clip, there)
    assert max(changes(here, there, (50, 80, 170, 190))) < 1.5
    eventually(lambda: sum(service.prometheus.values("ray_afs_video_frames_total")) == 18, 60)
    eventually(
        lambda: (
            len(service.prometheus.values('ray_afs_stage_video_seconds_total{deployment="synthesis"}')) >= 2
        ),
        60,
    )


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
    try:
        assert client.swap(*small[:2]).faces
        with pytest.raises(StoreUnavailableError):
            client.swap(face, small[1])
    finally:
        service.minio.start()
    np.testing.assert_array_equal(service.client().get_face(face.id).latent, face.latent)


def test_a_store_that_hangs_holds_up_no_photo(service, small):
    client = service.client(retries=0)
    with ThreadPoolExecutor(24) as pool, suspended([service.minio.process]):
        waiting = [pool.submit(outcome, client.get_face, "0" * 32) for _ in range(24)]
        assert client.swap(*small[:2]).faces and not any(call.done() for call in waiting)


@pytest.mark.parametrize("stage", STAGES)
def test_killing_a_replica_fails_no_call(service, small, stage):
    client, before, ends = service.client(retries=0), interrupted_jobs(service), []

    def kill_during_swaps():
        eventually(lambda: len(warm_replicas(service, stage)) >= 2, 120)
        with ThreadPoolExecutor(8) as pool:
            calls = [pool.submit(outcome, client.swap, photo, small[0], format="jpeg") for photo in 4 * small]
            next(as_completed(calls))
            time.sleep(0.1)
            replicas(service, stage)[0].kill()
        ends.extend(call.result() for call in calls)
        return interrupted_jobs(service) > before

    eventually(kill_during_swaps, 240)  # again, if the replica was caught between jobs
    assert set(ends) == {"OK"}


def test_a_request_that_kills_replicas_gets_two_and_never_both_at_once(service, small, huge):
    """The test plays the kernel of a node with too little memory for this photo."""
    limit = max(map(resident, replicas(service, "inversion"))) + 300
    killed, others_left = set(), []

    def kill_the_large():
        for replica in set(replicas(service, "inversion")) - killed:
            if resident(replica) > limit:
                replica.kill()
                killed.add(replica)
                others_left.append(len(set(warm_replicas(service, "inversion")) - killed))

    with repeating(kill_the_large, 0.02):
        for _ in range(2):  # a caller who insists
            with pytest.raises(afs.AfsError, match="crashed the inversion stage twice"):
                service.client().swap(huge, huge)
    assert others_left == [1, 1]
    assert service.client(retries=0).swap(*small[:2]).faces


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
    client, excess = service.client(retries=0), 8
    with ThreadPoolExecutor(MOST_CALLS + excess) as pool, suspended(replicas(service, "synthesis")):
        calls = [pool.submit(outcome, client.sample, n, format="jpeg") for n in range(MOST_CALLS + excess)]
        eventually(lambda: sum(call.done() for call in calls) >= excess)
        eventually(lambda: len(replicas(service, "synthesis")) == 3)
    assert Counter(call.result() for call in calls) == {"OK": MOST_CALLS, "OVERLOADED": excess}
    assert len(replicas(service, "inversion")) == len(replicas(service, "style")) == 2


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
