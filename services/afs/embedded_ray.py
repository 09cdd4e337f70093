"""A Ray for the length of a block: the user's cluster, or one of this machine that contacts no other host."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from afs.errors import UnavailableError
from afs_models.errors import InvalidInputError

# Ray reads these when it is imported, in each of its processes. The chart sets the same.
SERVE_ENVIRONMENT = {
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(2**30),  # the largest picture, with its matte
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_SKIP_METRICS": "1",
    # A stage's idle threads would spin on the cores that the next one needs, and cut throughput to a third.
    "GOMP_SPINCOUNT": "3000",
    # Freed feature maps are kept for the next call, as fresh pages cost more than the work on them.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TOP_PAD_": str(2**26),
}


@contextmanager
def private_environment() -> Iterator[None]:
    """Set the variables under which Ray is safe to start, and give it a folder of its own.

    Ray asks cloud metadata addresses about its host unless its home holds a bootstrap file. So it
    gets a home that does, which also keeps it from writing to the user's.
    """
    before = dict(os.environ)
    with TemporaryDirectory(prefix="afs", dir="/tmp") as home:  # short, as sockets' paths must be
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ.update(
            SERVE_ENVIRONMENT,
            HOME=home,
            RAY_TMPDIR=home,
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(32),
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # despite its name: keep to 127.0.0.1
            RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0",
            RAY_DEDUP_LOGS="0",
            AWS_EC2_METADATA_DISABLED=before.get("AWS_EC2_METADATA_DISABLED", "true"),
            PYTHONWARNINGS="ignore::DeprecationWarning",
        )
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def embedded_ray(cpus: float, metrics_port: int | None, logs: bool, niceness: int) -> Iterator[None]:
    """`cpus` is what the work will ask for. A machine with fewer shares the ones that it has.

    At Ray's own `niceness` of 15, its workers all but stop while any other program is busy.
    """
    with private_environment():
        os.environ["RAY_worker_niceness"] = str(niceness)  # noqa: SIM112
        import ray  # only now that its variables are set

        try:
            with _explained_start():
                ray.init(
                    address="local",
                    num_cpus=max(int(cpus + 0.999), 1),
                    include_dashboard=False,
                    object_store_memory=2**28,
                    logging_level=logging.WARNING,
                    log_to_driver=logs,
                    _node_ip_address="127.0.0.1",
                    _metrics_export_port=metrics_port,
                )
            yield
        finally:
            ray.shutdown()


@contextmanager
def _explained_start() -> Iterator[None]:
    """Ray gives its node a fixed 30 seconds, and then raises a bare `Exception`."""
    try:
        yield
    except Exception as error:
        if "timed out during startup" not in str(error):
            raise
        raise UnavailableError(
            "Ray did not start in time; try again when the machine is less busy"
        ) from error


@contextmanager
def joined_cluster(address: str) -> Iterator[None]:
    """As a driver on one of its nodes. `address` is its head's HOST:PORT, or `auto`."""
    if address == "local" or "://" in address:  # the first would start a Ray that is not private
        raise InvalidInputError("run this on a node of the cluster, and give its head's HOST:PORT or auto")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise UnavailableError(f"cannot join the Ray cluster at {address} ({error})") from error
    try:
        yield
    finally:
        ray.shutdown()
