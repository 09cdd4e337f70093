"""Carries files between browsers and the page's temporary folder, where each visitor has a part."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from afs.errors import UnavailableError
from afs.playground.job import Dropped
from afs.sdk.transport import Progress


@dataclass
class _Expected:
    path: Path
    size: int
    progress: Progress
    complete: bool = False


class Files:
    """A file's address cannot be guessed, and works only with its visitor's cookie."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._expected: dict[str, _Expected] = {}
        self.routes = [
            Route("/files/{path:path}", self._download),
            Route("/uploads/{ticket}", self._upload, methods=["PUT"]),
        ]

    def folder_of(self, request: Request) -> Path:
        return self.root / request.session.setdefault("visitor", secrets.token_hex(16))

    async def receive(
        self, send: Callable[[str], Awaitable[object]], path: Path, size: int, progress: Progress
    ) -> None:
        """`send` has the browser put the file to an address."""
        ticket = secrets.token_urlsafe(16)
        expected = self._expected[ticket] = _Expected(path, size, progress)
        try:
            await send(f"uploads/{ticket}")
        finally:
            del self._expected[ticket]
        if not expected.complete:
            raise UnavailableError("the upload broke off")

    async def _upload(self, request: Request) -> Response:
        expected = self._expected.get(request.path_params["ticket"])
        if not expected or request.headers.get("content-length") != str(expected.size):
            return Response(status_code=404)
        with suppress(ClientDisconnect, FileNotFoundError, Dropped):
            with expected.path.open("wb") as file:
                async for chunk in request.stream():
                    await asyncio.to_thread(file.write, chunk)
                    expected.progress(file.tell() / max(expected.size, 1))
            expected.complete = True
        return Response(status_code=204 if expected.complete else 410)

    async def _download(self, request: Request) -> Response:
        own = StaticFiles(directory=self.folder_of(request), check_dir=False)
        response = await own.get_response(request.path_params["path"], request.scope)
        response.headers["Cache-Control"] = "no-store"  # or the browser's disk would outlast our ten minutes
        return response


def address(path: Path) -> str:
    """Of a file in a job's folder."""
    return f"files/{path.parent.name}/{path.name}"
