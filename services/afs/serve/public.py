"""Health and reflection. They need no token, so they get a small share of their own, and no more."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_reflection.v1alpha import reflection, reflection_pb2

from afs.api.tokens import Tenants
from afs.errors import UnauthenticatedError
from afs.serve.calls import Context

HEALTH = "grpc.health.v1.Health"
MOST_WATCHERS = 1024  # without a token
QUESTION_SECONDS, QUESTION_BYTES = 1, 4096  # of reflection, whose questions are a name each


def _has_token(tenants: Tenants, context: Context) -> bool:
    with suppress(UnauthenticatedError):
        return bool(tenants.identify(str(dict(context.invocation_metadata() or ()).get("authorization", ""))))
    return False


class Health:
    """Has one status for every service, and so never reads a request, however large or slow."""

    def __init__(self, tenants: Tenants) -> None:
        self.tenants, self.serving = tenants, False
        self._changed, self._watchers, self._ended = asyncio.Event(), 0, False

    def handler(self) -> grpc.GenericRpcHandler:
        methods: dict[str, Any] = {
            "Check": grpc.stream_unary_rpc_method_handler(self._check),
            "Watch": grpc.stream_stream_rpc_method_handler(self._watch),
        }
        return grpc.method_handlers_generic_handler(HEALTH, methods)

    def set(self, serving: bool) -> None:
        if serving != self.serving and not self._ended:
            self.serving = serving
            self._announce()

    def end(self) -> None:
        """`NOT_SERVING` for good. Watchers are told, and let go."""
        self.serving, self._ended = False, True
        self._announce()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _status(self) -> bytes:
        status = HealthCheckResponse.SERVING if self.serving else HealthCheckResponse.NOT_SERVING
        return bytes(HealthCheckResponse(status=status).SerializeToString())

    async def _check(self, _: object, context: Context) -> bytes:
        return self._status()

    async def _watch(self, _: object, context: Context) -> None:
        if self._watchers >= MOST_WATCHERS and not _has_token(self.tenants, context):
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many watchers; send a token")
        self._watchers += 1
        try:
            while True:
                changed, last = self._changed, self._ended
                await context.write(self._status())
                if last:
                    return
                await changed.wait()
        finally:
            self._watchers -= 1


class Reflection:
    """It must read what it is sent. Without a token, that is one question at a time, and a quick one."""

    def __init__(self, tenants: Tenants, api: str) -> None:
        self.tenants, self._turn = tenants, asyncio.Lock()
        self._servicer = reflection.aio.ReflectionServicer([api, HEALTH, reflection.SERVICE_NAME])

    def handler(self) -> grpc.GenericRpcHandler:
        methods: dict[str, Any] = {
            "ServerReflectionInfo": grpc.stream_stream_rpc_method_handler(self._answer)
        }
        return grpc.method_handlers_generic_handler(reflection.SERVICE_NAME, methods)

    async def _answer(self, _: object, context: Context) -> None:
        async for answer in self._servicer.ServerReflectionInfo(self._questions(context), context):
            await context.write(answer.SerializeToString())

    async def _questions(self, context: Context) -> AsyncIterator[Any]:
        read = context.read if _has_token(self.tenants, context) else lambda: self._read_in_turn(context)
        while isinstance(data := await read(), bytes) and len(data) <= QUESTION_BYTES:
            yield reflection_pb2.ServerReflectionRequest.FromString(data)

    async def _read_in_turn(self, context: Context) -> object:
        with suppress(TimeoutError):
            async with self._turn, asyncio.timeout(QUESTION_SECONDS):
                return await context.read()
        return None
