"""The whole service on this machine."""

import errno
import logging
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from afs.api.tokens import Tenants
from afs.embedded_ray import embedded_ray
from afs.errors import UnavailableError
from afs.settings import Settings
from afs.storage import open_store
from afs.storage.models import pack_of
from afs_models.errors import InvalidInputError
from afs_models.media.credentials import Credentials
from afs_models.packs import downloads
from afs_models.packs.manifest import Manifest

WARMING = 600  # seconds
STOPS = (signal.SIGINT, signal.SIGTERM)


def free_port(port: int = 0) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise InvalidInputError(f"cannot listen on port {port}: {cause}; choose another") from error


def wait_until_serving(address: str, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    with grpc.insecure_channel(address) as channel:
        while time.monotonic() < deadline:
            try:
                reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=5)
                if reply.status == reply.SERVING:
                    return
            except grpc.RpcError:
                pass
            time.sleep(0.2)
    raise UnavailableError(f"the service at {address} was not ready within {timeout:g} s")


@contextmanager
def serving(settings: Settings) -> Iterator[None]:
    """Enters once calls can be made. What can fail plainly is tried before Ray starts."""
    for port in filter(None, (settings.port, settings.metrics_port)):
        free_port(port)
    Tenants(settings)
    Credentials.read(settings.c2pa_certificate, settings.c2pa_key)
    open_store(settings).create()
    downloads.everything(settings.models, Manifest.read(pack_of(settings)).family)

    deployments = (settings.gateway, settings.inversion, settings.style, settings.synthesis)
    cpus = sum(own.cpus * own.max_replicas for own in deployments)
    with embedded_ray(cpus, settings.metrics_port, logs=True):
        from ray import serve

        from afs.serve.graph import LOGGING, SERVICERS, application

        logging.getLogger("ray.serve").disabled = True  # it would announce an HTTP address that we do not use
        for number in STOPS:  # Ray takes over SIGTERM, and a shell's background job ignores SIGINT
            signal.signal(number, signal.default_int_handler)
        try:
            serve.start(
                http_options={"host": "127.0.0.1", "port": free_port()},
                grpc_options={"port": settings.port, "grpc_servicer_functions": SERVICERS},
                logging_config=LOGGING,
            )
            serve.run(application(settings), name="afs", route_prefix="/", logging_config=LOGGING)
            wait_until_serving(f"127.0.0.1:{settings.port}", WARMING)
            yield
        finally:
            for number in STOPS:  # a second one must not cut this short
                signal.signal(number, signal.SIG_IGN)
            serve.delete("afs")  # lets calls in hand finish; Ray's own end takes the rest
