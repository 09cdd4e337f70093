"""The ingress: it checks tokens, sheds load, runs the API, and turns failures into statuses."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from grpc_health.v1 import health_pb2
from grpc_health.v1.health_pb2 import HealthCheckResponse as Health
from ray.serve.grpc_util import RayServegRPCContext
from ray.serve.handle import DeploymentHandle

from afs.api.service import Service
from afs.api.status import to_status
from afs.api.tokens import Tenants
from afs.errors import OverloadedError, UnavailableError
from afs.serve.observe import GatewayMetrics, failure, log
from afs.serve.remote import STAGES, RemoteStages
from afs.settings import Settings
from afs.storage import open_store
from afs.storage.faces import Faces
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import AfsError
from afs_models.operations.pipeline import Pipeline
from afs_models.packs.manifest import Manifest, read_axes

API = pb.DESCRIPTOR.services_by_name["FaceSwapService"]
REFRESH, PURGE = 2, 3600  # seconds
T = TypeVar("T")


class Gateway:
    async def __init__(self, settings: Settings, **handles: DeploymentHandle) -> None:  # type: ignore[misc]
        self.tenants, self.metrics = Tenants(settings), GatewayMetrics()
        self.stages = RemoteStages(handles, self.metrics)
        pack, store = pack_of(settings), open_store(settings)
        self.space, self.axes = Manifest.read(pack).space, read_axes(pack)
        self.faces, self.people = Faces(store), ProtectedPeople(store)
        # A gateway that cannot learn who is protected does not start. Later it keeps the last list.
        self.protected = self.people.enrolled()
        self.most, self.in_hand, self.ready = settings.gateway.max_requests, 0, False
        self.chores = [
            asyncio.create_task(chore()) for chore in (self._warm, self._refresh, self._purge, self._gauge)
        ]

    async def Check(self, request: health_pb2.HealthCheckRequest) -> Health:
        return Health(status=Health.SERVING if self.ready else Health.NOT_SERVING)

    async def Watch(self, request: health_pb2.HealthCheckRequest) -> AsyncIterator[Health]:
        if not self.ready:
            yield Health(status=Health.NOT_SERVING)
            await asyncio.shield(self.chores[0])
        yield Health(status=Health.SERVING)
        await asyncio.Event().wait()

    async def Chain(self, request: pb.ChainRequest, grpc_context: RayServegRPCContext) -> AsyncIterator[Any]:
        with self._observed("Chain", grpc_context), self._admitted(grpc_context) as service:
            async for response in service.Chain(request):
                yield response
            return
        # Serve ends a stream with a status only if we raise, and then sends no trailers.
        raise AfsError("the stream ended with the status that the caller was given")

    @contextmanager
    def _admitted(self, context: RayServegRPCContext) -> Iterator[Service]:
        tenant = self.tenants.identify(dict(context.invocation_metadata()).get("authorization", ""))
        if not self.ready:
            raise UnavailableError("the models are still loading; try again shortly")
        if self.in_hand >= self.most:
            raise OverloadedError("the service is overloaded; try again shortly")
        self.in_hand += 1
        try:
            pipeline = Pipeline(self.stages, self.space, self.protected)
            yield Service(tenant, pipeline, self.axes, self.faces, self._blocking)
        finally:
            self.in_hand -= 1

    @contextmanager
    def _observed(self, method: str, context: RayServegRPCContext) -> Iterator[None]:
        """Sets a failure's status and swallows it: raising would lose the trailers."""
        start, error, cancelled = time.perf_counter(), None, True
        try:
            yield
            cancelled = False
        except Exception as caught:
            error, cancelled = failure(caught), False
            status = to_status(error)
            context.set_code(status.code)
            context.set_details(f"{error.reason}: {error}" if method == "Chain" else status.details)
            context.set_trailing_metadata(list(status.trailing_metadata))  # type: ignore[arg-type]
        finally:
            self.metrics.ended(method, time.perf_counter() - start, error, cancelled)

    async def _blocking(self, call: Callable[[], T], /) -> T:
        with self.metrics.store_call():
            return await asyncio.to_thread(call)

    async def _warm(self) -> None:
        while not self.ready:
            try:
                await self.stages.warm()
                self.ready = True
            except Exception as error:  # a stage that failed to start may yet be replaced
                failure(error)
                await asyncio.sleep(REFRESH)

    async def _refresh(self) -> None:
        while True:
            try:
                self.protected = await self._blocking(self.people.enrolled)
                self.metrics.store_up.set(1)
            except AfsError as error:
                self.metrics.store_up.set(0)
                log("cannot refresh the protected people", cause=str(error))
            await asyncio.sleep(REFRESH)

    async def _purge(self) -> None:
        while True:
            try:
                await asyncio.to_thread(self.faces.purge)
            except AfsError as error:
                log("cannot delete expired faces", cause=str(error))
            await asyncio.sleep(PURGE)

    async def _gauge(self) -> None:
        while True:  # Ray drops a gauge that is not set again
            for stage in STAGES:
                self.metrics.queued.set(self.stages.queued[stage], {"stage": stage})
            await asyncio.sleep(1)


def _unary(method: str) -> Callable[..., Any]:
    async def call(self: Gateway, request: Any, grpc_context: RayServegRPCContext) -> Any:
        with self._observed(method, grpc_context), self._admitted(grpc_context) as service:
            return await getattr(service, method)(request)
        return getattr(pb, f"{method}Response")()

    return call


for _method in API.methods:  # Serve finds a handler by the method's bare name
    if not _method.server_streaming:
        setattr(Gateway, _method.name, _unary(_method.name))
