"""One call of the API, from its token to its status."""

import asyncio
import time
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from afs.api.status import to_status
from afs.api.tokens import Tenants
from afs.errors import DeadlineError
from afs.serve import requests
from afs.serve.admission import Admission
from afs.serve.observe import GatewayMetrics, failure, name_request
from afs.serve.turns import call_began
from afs.serve.videos import Videos
from afs_models.errors import InvalidInputError

TRANSFER_SECONDS = 300  # for one message, either way: the client's default timeout for a whole call
Context = grpc.aio.ServicerContext[Any, Any]


@dataclass(frozen=True)
class Calls:
    tenants: Tenants
    admission: Admission
    metrics: GatewayMetrics
    service_for: Callable[[str], Any]  # a tenant's `Service`
    videos: Videos

    def handler(self, api: ServiceDescriptor) -> grpc.GenericRpcHandler:
        """Each method is served as a stream both ways, which on the wire it is.

        For a unary one, gRPC would read the whole request before we had seen its token.
        """
        methods: dict[str, Any] = {
            method.name: grpc.stream_stream_rpc_method_handler(partial(self._answer, method))
            for method in api.methods
        }
        return grpc.method_handlers_generic_handler(api.full_name, methods)

    async def _answer(self, method: MethodDescriptor, _: object, context: Context) -> None:
        metadata = dict(context.invocation_metadata() or ())
        name_request(request_id := str(metadata.get("request_id") or uuid.uuid4()))
        call_began.set(time.monotonic())
        trailers: list[Any] = [("request_id", request_id)]
        start, error, cancelled = time.perf_counter(), None, True
        try:
            tenant = self.tenants.identify(str(metadata.get("authorization", "")))
            with self.admission.call():
                await self._run(method, self._method_of(tenant, method), context)
            cancelled = False
        except Exception as caught:
            error, cancelled = failure(caught), False
            status = to_status(error)
            context.set_code(status.code)
            if method.name == "Chain":  # whose documented form is this
                context.set_details(f"{error.reason}: {error}")
            else:
                context.set_details(status.details)
                trailers += status.trailing_metadata
        finally:
            self.metrics.ended(method.name, time.perf_counter() - start, error, cancelled)
        context.set_trailing_metadata(tuple(trailers))

    def _method_of(self, tenant: str, method: MethodDescriptor) -> Callable[[Any], Any]:
        service = self.service_for(tenant)
        if method.client_streaming:  # as only a video comes in parts
            return partial(self.videos.answer, service, GetMessageClass(method.output_type))
        return getattr(service, method.name)

    async def _run(self, method: MethodDescriptor, answer: Callable[[Any], Any], context: Context) -> None:
        async with aclosing(self._requests(GetMessageClass(method.input_type), context)) as messages:
            request = messages if method.client_streaming else await anext(messages, None)
            if request is None:
                raise InvalidInputError("the call has no request")
            if not method.server_streaming:
                return await _send(await answer(request), context)
            async with aclosing(answer(request)) as responses:
                async for response in responses:
                    await _send(response, context)

    async def _requests(self, kind: type[Message], context: Context) -> AsyncGenerator[Message, None]:
        """Each holds its share of the budgets until the next is asked for, or the call ends."""
        while True:
            async with _in_time():
                data = await self.admission.upload(context.read())
            if not isinstance(data, bytes):  # the end of the stream
                return
            with self.admission.request(len(data)):
                request = await asyncio.to_thread(requests.parse, kind, data)
                del data
                async with self.admission.result(await asyncio.to_thread(requests.largest_photo, request)):
                    yield request


async def _send(response: Message, context: Context) -> None:
    async with _in_time():
        await context.write(response.SerializeToString())


@asynccontextmanager
async def _in_time() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(TRANSFER_SECONDS):
            yield
    except TimeoutError:
        raise DeadlineError(f"a message took over {TRANSFER_SECONDS} s to travel") from None
