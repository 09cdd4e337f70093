"""`afs serve` with settings of a test's own, and ways to look into any running one."""

import json
import threading
from contextlib import contextmanager, suppress

import grpc
import psutil
import yaml
from grpc_health.v1 import health_pb2, health_pb2_grpc

import afs
from afs.serve.embedded import free_port
from tests.support.processes import afs_process

TENANTS = {"red": "red-token-0123456789", "blue": "blue-token-0123456789"}
STAGES = ("inversion", "style", "synthesis")
MIB = 2**20


@contextmanager
def serving(folder, settings, env=None):
    port = free_port()
    (folder / "afs.yaml").write_text(yaml.dump({"port": port, "data": str(folder / "faces")} | settings))
    env = (env or {}) | {"AFS_TENANTS": json.dumps(TENANTS)}
    with afs_process("serve", "--config", folder / "afs.yaml", log=folder / "afs.log", env=env) as server:
        server.address = f"localhost:{port}"
        server.client = lambda tenant="red", **options: afs.connect(
            server.address, token=TENANTS.get(tenant, tenant), **options
        )
        yield server.said("ready on")


def replicas(server, deployment):
    return server.descendants(f"ServeReplica:afs:{deployment}")


def interrupted_jobs(server):
    return server.log.read_text().count('"event": "replica died"')


def health(address):
    with grpc.insecure_channel(address) as channel, suppress(grpc.RpcError):
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=10)
        return reply.ServingStatus.Name(reply.status)
    return "no answer"


def outcome(call, *arguments, **options):
    """`OK`, or the reason of the failure."""
    try:
        call(*arguments, **options)
    except afs.AfsError as error:
        return error.reason
    return "OK"


def resident(process):
    """In MiB, and 0 once it has ended."""
    with suppress(psutil.Error):
        return process.memory_info().rss // MIB
    return 0


@contextmanager
def repeating(action, seconds):
    """Runs `action` again and again beside the block."""
    done = threading.Event()

    def repeat():
        while not done.wait(seconds):
            action()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def peaks(processes):
    """Gives a list that follows the most that each process has held, in MiB."""
    most = [resident(process) for process in processes]

    def look():
        most[:] = map(max, most, map(resident, processes))

    with repeating(look, 0.01):
        yield most


@contextmanager
def suspended(processes):
    """Holds calls in flight for as long as a test needs, however fast or slow the machine."""
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()
