"""Logs and metrics of the service. Neither ever holds a face, a label or a token."""

import json
import time
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from ray.serve import metrics
from ray.serve.context import _get_serve_request_context, _set_request_context

from afs.api.status import BY_REASON, CODES
from afs.errors import StoreUnavailableError
from afs_models.errors import AfsError, ModelError

SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60]


def name_request(name: str) -> None:
    """For the rest of this task, and for the stages that it calls."""
    _set_request_context(request_id=name, _internal_request_id=uuid.uuid4().hex)


def request_id() -> str:
    return str(_get_serve_request_context().request_id)


def log(event: str, **fields: object) -> None:
    """One line of JSON, with the id of the request in flight."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    print(json.dumps({"time": now, "event": event, "request_id": request_id(), **fields}), flush=True)


def failure(error: Exception) -> AfsError:
    """What the caller may know. The rest is logged: a bug's place, but not its values."""
    if isinstance(error, ModelError):  # its message may hold a path
        log("model failed", cause=str(error))
        return ModelError("a model or certificate cannot be used; the server's log says which")
    if isinstance(error, StoreUnavailableError):  # likewise
        log("store failed", cause=str(error))
        return StoreUnavailableError(
            "the store cannot be used, and the server's log says why; try again shortly"
        )
    if isinstance(error, AfsError):
        return type(error)(str(error))  # without its traceback and its cause, whose frames hold photos
    log("bug", kind=type(error).__name__, where=traceback.format_tb(error.__traceback__))
    return AfsError("internal error; the server's log has the cause under this request's id")


class GatewayMetrics:
    """Every label comes from a fixed set: methods, status codes, reasons and stages."""

    def __init__(self) -> None:
        self.requests = metrics.Counter("afs_requests", "Calls that have ended.", ("method", "status"))  # type: ignore[arg-type]
        self.seconds = metrics.Histogram(
            "afs_request_seconds", "Time that a call takes.", SECONDS, ("method",)
        )
        self.refusals = metrics.Counter("afs_refusals", "Calls that failed.", ("reason",))
        self.faces = metrics.Counter("afs_faces", "Faces drawn.")
        self.frames = metrics.Counter("afs_video_frames", "Frames of video written.")
        self.videos = metrics.Gauge("afs_videos", "Videos in flight.")
        self.queued = metrics.Gauge("afs_stage_queue", "Jobs sent to a stage and not yet done.", ("stage",))
        self.store_seconds = metrics.Histogram("afs_store_seconds", "Time that the store takes.", SECONDS)
        self.store_up = metrics.Gauge("afs_store_up", "Whether the store answered its last check.")
        self.protection_up = metrics.Gauge("afs_protection_up", "Whether every protected person is known.")

    def ended(self, method: str, seconds: float, error: AfsError | None, cancelled: bool) -> None:
        status = "CANCELLED" if cancelled else CODES[BY_REASON[error.reason]].name if error else "OK"
        self.requests.inc(tags={"method": method, "status": status})
        self.seconds.observe(seconds, {"method": method})
        if error:
            self.refusals.inc(tags={"reason": error.reason})
        log("call", method=method, status=status, reason=error and error.reason, seconds=round(seconds, 4))

    @contextmanager
    def store_call(self) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.store_seconds.observe(time.perf_counter() - start)
