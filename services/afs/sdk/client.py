"""The engine over gRPC, blocking or for asyncio. Needs neither torch nor Ray."""

import asyncio
import math
import os
import time
from abc import abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from urllib.parse import urlsplit

import grpc
from tenacity import (
    AsyncRetrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
    wait_random,
)

from afs.api.status import from_failure
from afs.api.tokens import local_token
from afs.errors import OverloadedError, UnavailableError
from afs.sdk.engine import AsyncEngine, Engine
from afs.sdk.transport import Progress, Responses, Transport, VideoConfig
from afs.sdk.video import stream
from afs.settings import Secrets, read_settings
from afs.v1 import face_swap_pb2 as pb
from afs.v1.face_swap_pb2_grpc import FaceSwapServiceStub
from afs_models import limits
from afs_models.errors import InvalidInputError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
FIRST_PAUSE = 0.25  # seconds; it doubles
CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", 2**31 - 1),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.keepalive_time_ms", 360_000),  # servers allow a ping every five minutes
]
T = TypeVar("T")


class Connection(Transport):
    """What the two clients share: the token, TLS, the deadline, retries and errors."""

    lossless = "png"
    library: Any  # grpc or grpc.aio

    def __init__(
        self,
        address: str,
        token: str | None,
        tls: bool,
        ca: str | os.PathLike[str] | None,
        timeout: float,
        retries: int,
    ) -> None:
        self.address, self.timeout, self.retries = address, timeout, retries
        self.metadata = (("authorization", f"Bearer {_token_for(address, token)}"),)
        self.tls = grpc.ssl_channel_credentials(Path(ca).read_bytes() if ca else None) if tls or ca else None

    @cached_property
    def channel(self) -> Any:
        """Opened on first use, as one for asyncio belongs to the loop that is running then."""
        if self.tls:
            return self.library.secure_channel(self.address, self.tls, CHANNEL_OPTIONS)
        return self.library.insecure_channel(self.address, CHANNEL_OPTIONS)

    async def call(self, method: str, request: Any) -> Any:
        [response] = [response async for response in self.stream(method, request)]
        return response

    async def stream(self, method: str, request: Any) -> Responses:
        """Every call is safe to repeat. A repeated stream skips what was already delivered."""
        limits.at_most(request.ByteSize(), limits.REQUEST_BYTES, "bytes in one request")
        deadline, delivered = time.monotonic() + self.timeout, 0
        async for attempt in self._attempts(self.timeout):
            with attempt:
                received, remaining = 0, deadline - time.monotonic()
                async with aclosing(self.exchange(method, request, timeout=remaining)) as responses:
                    async for response in responses:
                        if (received := received + 1) > delivered:
                            delivered = received
                            yield response

    async def convert(
        self, config: VideoConfig, video: Path, output: BinaryIO, progress: Progress
    ) -> pb.VideoReport:
        """With no deadline, as a video takes as long as it is. Keepalive notices a server that is gone."""
        async for attempt in self._attempts(math.inf):
            with attempt:
                report = await stream(self.exchange, config, video, output, progress)
        return report

    def _attempts(self, seconds: float) -> AsyncRetrying:
        return AsyncRetrying(
            sleep=self.sleep,
            retry=retry_if_exception_type((UnavailableError, OverloadedError)),
            wait=wait_exponential(FIRST_PAUSE) + wait_random(0, FIRST_PAUSE / 2),
            stop=stop_after_attempt(self.retries + 1) | stop_before_delay(seconds),
            reraise=True,
        )

    async def exchange(
        self,
        method: str,
        request: Any,
        stub: Callable[[Any], Any] = FaceSwapServiceStub,
        timeout: float | None = None,
    ) -> Responses:
        """One attempt, which closing cancels. For a method that takes a stream, `request` is an iterator."""
        responses = self._responses(getattr(stub(self.channel), method), request, timeout)
        try:
            async with aclosing(responses):
                async for response in responses:
                    yield response
        except grpc.RpcError as failure:
            raise from_failure(failure, self.address) from None

    @abstractmethod
    def _responses(self, rpc: Any, request: Any, timeout: float | None) -> Responses: ...


class BlockingConnection(Connection):
    library = grpc

    async def close(self) -> None:
        self.channel.close()

    async def _responses(self, rpc: Any, request: Any, timeout: float | None) -> Responses:
        answer = rpc(request, timeout=timeout, metadata=self.metadata)
        if not isinstance(answer, grpc.Call):
            yield answer
            return
        try:
            for response in answer:  # type: ignore[attr-defined]
                yield response
        finally:
            answer.cancel()


class AsyncConnection(Connection):
    library = grpc.aio

    async def run(self, work: Callable[[], T], /) -> T:
        return await asyncio.to_thread(work)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self.channel.close()

    async def _responses(self, rpc: Any, request: Any, timeout: float | None) -> Responses:
        sent = self._in_threads(request) if isinstance(request, Iterator) else request
        call = rpc(sent, timeout=timeout, metadata=self.metadata)
        try:
            if isinstance(call, grpc.aio.UnaryUnaryCall):
                yield await call
            else:
                async for response in call:
                    yield response
        finally:
            call.cancel()

    async def _in_threads(self, requests: Iterator[Any]) -> AsyncIterator[Any]:
        while (request := await self.run(lambda: next(requests, None))) is not None:
            yield request


def _token_for(address: str, token: str | None) -> str:
    stated = Secrets().token
    token = token or (stated.get_secret_value() if stated else None)
    if token is None and urlsplit(f"//{address}").hostname in LOOPBACK:  # never sent to other hosts
        token = local_token(read_settings())
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InvalidInputError("a token is printable ASCII")
    return token


def connect(
    address: str = "localhost:9000",
    *,
    token: str | None = None,
    tls: bool = False,
    ca: str | os.PathLike[str] | None = None,
    timeout: float = 300,
    retries: int = 4,
) -> Engine:
    """Connect to `afs serve`. `ca` is a PEM file of roots to trust, and implies `tls`.

    The token is `token`, else `AFS_TOKEN`, else that of a server on this machine. `timeout` is in
    seconds, for a call with all its retries.
    """
    return Engine(BlockingConnection(address, token, tls, ca, timeout, retries))


def connect_async(
    address: str = "localhost:9000",
    *,
    token: str | None = None,
    tls: bool = False,
    ca: str | os.PathLike[str] | None = None,
    timeout: float = 300,
    retries: int = 4,
) -> AsyncEngine:
    """As `connect`, with calls to await. Cancelling a call cancels it on the server."""
    return AsyncEngine(AsyncConnection(address, token, tls, ca, timeout, retries))
