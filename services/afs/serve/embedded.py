"""The whole service on this machine."""

import errno
import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from afs.api.tokens import Tenants
from afs.embedded_ray import embedded_ray
from afs.settings import GRACE, Settings
from afs.storage import open_store
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs_models.errors import InvalidInputError
from afs_models.media.credentials import Credentials
from afs_models.packs import downloads
from afs_models.packs.manifest import Manifest

STOPS = (signal.SIGINT, signal.SIGTERM)


def free_port(port: int = 0) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise InvalidInputError(f"cannot listen on port {port}: {cause}; choose another") from error


@contextmanager
def serving(settings: Settings, *, logs: bool = True) -> Iterator[None]:
    """Enters once calls can be made. What can fail plainly is tried before Ray starts."""
    for port in filter(None, (settings.port, settings.metrics_port)):
        free_port(port)
    Tenants(settings)
    Credentials.read(settings.c2pa_certificate, settings.c2pa_key)
    (store := open_store(settings)).create()
    ProtectedPeople(store).enrolled()
    downloads.everything(settings.models, Manifest.read(pack_of(settings)).family)

    deployments = (settings.gateway, settings.inversion, settings.style, settings.synthesis)
    cpus = sum(own.cpus * own.max_replicas for own in deployments)
    with embedded_ray(cpus, settings.metrics_port, logs=logs, niceness=0):
        from ray import serve
        from ray.exceptions import RayError

        from afs.serve.graph import LOGGING, application

        logging.getLogger("ray.serve").disabled = True  # it would announce its own progress
        for number in STOPS:  # Ray takes over SIGTERM, and a shell's background job ignores SIGINT
            signal.signal(number, signal.default_int_handler)
        serve.start(proxy_location="Disabled", logging_config=LOGGING)  # the gateway listens by itself
        gateways = serve.run(application(settings), name="afs", route_prefix=None, logging_config=LOGGING)
        try:
            yield
        finally:
            for number in STOPS:  # a second one must not cut this short
                signal.signal(number, signal.SIG_IGN)
            # The stages end with Ray, and so only after the calls that need them.
            with suppress(RayError, TimeoutError):  # a gateway that is dead has no calls
                gateways.broadcast("drain").results(
                    timeout_s=settings.gateway.balancer_delay + GRACE + 5, return_exceptions=True
                )
