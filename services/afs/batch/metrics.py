"""A run's counts, for Prometheus. No label holds a file's name."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Metric, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from afs_models.errors import InvalidInputError

STATUSES = ("written", "already_done", "refused", "not_media", "skipped")


@dataclass(eq=False)
class _Counts:
    files: Counter[str]
    waiting: Callable[[], int]

    def collect(self) -> Iterator[Metric]:
        files = CounterMetricFamily("afs_batch_files", "Files that are accounted for.", labels=["status"])
        for status in STATUSES:
            files.add_metric([status], self.files[status])
        yield files
        yield GaugeMetricFamily("afs_batch_files_waiting", "Files still to do.", self.waiting())


@contextmanager
def serving(port: int, files: Counter[str], waiting: Callable[[], int]) -> Iterator[None]:
    registry = CollectorRegistry()
    registry.register(_Counts(files, waiting))
    try:
        server, _ = start_http_server(port, registry=registry)
    except OSError as error:
        raise InvalidInputError(f"cannot serve metrics on port {port} ({error.strerror})") from error
    with server:
        try:
            yield
        finally:
            server.shutdown()
