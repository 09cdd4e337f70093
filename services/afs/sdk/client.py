"""The engine over gRPC. Needs neither torch nor Ray."""

import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from tenacity import (
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_exponential,
    wait_random,
)

from afs.api.status import from_failure
from afs.api.tokens import local_token
from afs.errors import OverloadedError, UnavailableError
from afs.sdk.engine import Engine
from afs.settings import Secrets, read_settings
from afs.v1.face_swap_pb2_grpc import FaceSwapServiceStub
from afs_models import limits
from afs_models.errors import InvalidInputError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
FIRST_PAUSE = 0.25  # seconds; it doubles


class Client(Engine):
    _lossless = "png"

    def __init__(self, channel: grpc.Channel, address: str, token: str, timeout: float, retries: int) -> None:
        self._channel, self._stub = channel, FaceSwapServiceStub(channel)
        self._address, self._timeout, self._retries = address, timeout, retries
        self._metadata = (("authorization", f"Bearer {token}"),)

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: str, request: Any) -> Any:
        [response] = self._attempts(method, request, streamed=False)
        return response

    def _stream(self, method: str, request: Any) -> Iterator[Any]:
        return self._attempts(method, request, streamed=True)

    def _attempts(self, method: str, request: Any, streamed: bool) -> Iterator[Any]:
        """Every call is safe to repeat. A repeated stream skips what was already delivered."""
        limits.at_most(request.ByteSize(), limits.REQUEST_BYTES, "bytes in one request")
        deadline, delivered = time.monotonic() + self._timeout, 0
        retrying = Retrying(
            retry=retry_if_exception_type((UnavailableError, OverloadedError)),
            wait=wait_exponential(FIRST_PAUSE) + wait_random(0, FIRST_PAUSE / 2),
            stop=stop_after_attempt(self._retries + 1) | stop_before_delay(self._timeout),
            reraise=True,
        )
        for attempt in retrying:
            with attempt:
                for response in islice(self._responses(method, request, streamed, deadline), delivered, None):
                    delivered += 1
                    yield response

    def _responses(self, method: str, request: Any, streamed: bool, deadline: float) -> Iterator[Any]:
        try:
            answer = getattr(self._stub, method)(request, deadline - time.monotonic(), self._metadata)
            yield from answer if streamed else [answer]
        except grpc.RpcError as failure:
            raise from_failure(failure, self._address) from None


def connect(
    address: str = "localhost:9000",
    *,
    token: str | None = None,
    tls: bool = False,
    ca: str | os.PathLike[str] | None = None,
    timeout: float = 300,
    retries: int = 4,
) -> Client:
    """Connect to `afs serve`. `ca` is a PEM file of roots to trust, and implies `tls`.

    The token is `token`, else `AFS_TOKEN`, else that of a server on this machine. `timeout` is in
    seconds, for a call with all its retries.
    """
    stated = Secrets().token
    token = token or (stated.get_secret_value() if stated else None)
    if token is None and urlsplit(f"//{address}").hostname in LOOPBACK:  # never sent to other hosts
        token = local_token(read_settings())
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InvalidInputError("a token is printable ASCII")
    options = [("grpc.max_receive_message_length", 2**31 - 1), ("grpc.max_reconnect_backoff_ms", 2000)]
    if tls or ca:
        roots = Path(ca).read_bytes() if ca else None
        channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)
    else:
        channel = grpc.insecure_channel(address, options)
    return Client(channel, address, token, timeout, retries)
