"""The deployment that callers reach: it listens, knows whether it can serve, and stops in order."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import grpc
from ray.serve.handle import DeploymentHandle

from afs.api.service import Service
from afs.api.tokens import Tenants
from afs.errors import RecordError, StoreUnavailableError, UnavailableError
from afs.serve.admission import Admission
from afs.serve.calls import Calls
from afs.serve.observe import GatewayMetrics, failure, log
from afs.serve.public import Health, Reflection
from afs.serve.remote import STAGES, RemoteStages
from afs.serve.videos import Videos
from afs.settings import GRACE, Settings
from afs.storage import open_store
from afs.storage.faces import Faces
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import AfsError
from afs_models.operations.pipeline import Pipeline
from afs_models.packs.manifest import Manifest, read_axes
from afs_models.safeguards.protection import ClearedCodes, Enrolled

API = pb.DESCRIPTOR.services_by_name["FaceSwapService"]
REPORT_SECONDS, REFRESH_SECONDS, PURGE_SECONDS = 0.5, 2, 3600
T = TypeVar("T")


def _server(settings: Settings) -> grpc.aio.Server:
    """Our own, and not Serve's proxy, which reads and queues any request before we see its token."""
    options = {
        "grpc.max_receive_message_length": limits.REQUEST_BYTES,
        "grpc.so_reuseport": int(settings.gateway.max_replicas > 1),  # replicas on one machine share the port
        # Probing would let each stream send megabytes that nobody has asked to read.
        "grpc.http2.bdp_probe": 0,
    }
    if age := settings.gateway.connection_age:
        options["grpc.max_connection_age_ms"] = int(age * 1000)
    server = grpc.aio.server(options=list(options.items()))
    server.add_insecure_port(f"[::]:{settings.port}")
    return server


async def _repeat(chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    while True:
        try:
            await chore()
        except Exception as error:  # no failure may end a chore
            failure(error)
        await asyncio.sleep(seconds)


class Gateway:
    async def __init__(self, settings: Settings, **handles: DeploymentHandle) -> None:  # type: ignore[misc]
        """Returns once callers can find it, since Serve then retires the replica that it replaces."""
        tenants, pack, store = Tenants(settings), pack_of(settings), open_store(settings)
        self.manifest, self.axes = Manifest.read(pack), read_axes(pack)
        self.faces, self.people, self.cleared = Faces(store), ProtectedPeople(store), ClearedCodes()
        self.store_threads = ThreadPoolExecutor(16)  # its own, so that a store that hangs holds up no photo
        self.protected: Enrolled | AfsError = UnavailableError("the service is starting; try again shortly")
        self.metrics, self.balancer_delay = GatewayMetrics(), settings.gateway.balancer_delay
        self.stages = RemoteStages(handles, settings, self.metrics.faces.inc)
        self.admission, self.health = Admission(settings.gateway), Health(tenants)

        self.server = _server(settings)
        videos = Videos(settings, handles, self.admission.videos, self.metrics)
        calls = Calls(tenants, self.admission, self.metrics, self._service_for, videos)
        self.server.add_generic_rpc_handlers(
            [calls.handler(API), self.health.handler(), Reflection(tenants, API.full_name).handler()]
        )
        await self.server.start()
        chores = {self._report: REPORT_SECONDS, self._refresh: REFRESH_SECONDS, self._purge: PURGE_SECONDS}
        self.chores = [asyncio.create_task(_repeat(*chore)) for chore in chores.items()]
        await self.stages.warm()
        while not self.health.serving:
            await asyncio.sleep(REPORT_SECONDS)
        await asyncio.sleep(self.balancer_delay)

    async def drain(self) -> None:
        """For when the whole service stops: refuse new calls, and finish the others."""
        await self._leave_balancer()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.admission.close(), GRACE)
        await self.server.stop(1)  # for the last statuses to go out

    async def __del__(self) -> None:
        """Serve awaits this when it retires the replica. Callers are sent to connect to another."""
        if hasattr(self, "server"):
            await self._leave_balancer()
            await self.server.stop(GRACE)

    def record_autoscaling_stats(self) -> dict[str, Any]:
        return {"calls": self.admission.calls.used}

    async def _leave_balancer(self) -> None:
        self.health.end()
        await asyncio.sleep(self.balancer_delay)

    def _service_for(self, tenant: str) -> Service:
        if isinstance(self.protected, AfsError):
            raise type(self.protected)(str(self.protected))
        pipeline = Pipeline(self.stages, self.manifest.space, self.protected, self.cleared)
        return Service(tenant, pipeline, self.manifest, self.axes, self.faces, self._blocking)

    async def _blocking(self, call: Callable[[], T], /) -> T:
        with self.metrics.store_call():
            return await asyncio.wrap_future(self.store_threads.submit(call))

    async def _refresh(self) -> None:
        """While the store is down, nobody can be enrolled, and the last list holds. Else it fails closed."""
        try:
            self.protected = await self._blocking(self.people.enrolled)
        except StoreUnavailableError:
            self.metrics.store_up.set(0)
            raise
        except RecordError as error:
            self.protected = error
            log("refusing calls", cause=str(error))
        except Exception as error:
            self.protected = failure(error)
        self.metrics.store_up.set(1)

    async def _purge(self) -> None:
        await asyncio.wrap_future(self.store_threads.submit(self.faces.purge))

    async def _report(self) -> None:
        protecting = not isinstance(self.protected, AfsError)
        self.health.set(protecting and self.stages.all_running())
        self.metrics.protection_up.set(int(protecting))  # Ray drops a gauge that is not set again
        self.metrics.videos.set(self.admission.videos.used)
        for stage in STAGES:
            self.metrics.queued.set(self.stages.queued[stage], {"stage": stage})
