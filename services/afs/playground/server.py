"""Serves the page, and deletes every file when it stops."""

import secrets
import signal
import socket
import warnings
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI, Request
from nicegui import Client, app, ui
from starlette.middleware.sessions import SessionMiddleware

from afs.playground.files import Files
from afs.playground.guard import OwnSiteOnly
from afs.playground.view import page
from afs.playground.visit import Visit
from afs.sdk.engine import Engine

AWAY_SECONDS = 120  # before a closed tab's photos go. A phone suspends the tab while a photo is being chosen
STOP_SECONDS = 2  # for downloads under way


def server(engine: Engine, scratch: Path, names: Collection[str]) -> uvicorn.Server:
    """NiceGUI is global, so a process has one at most."""
    files, visits = Files(scratch), set[Visit]()

    @ui.page("/", reconnect_timeout=AWAY_SECONDS)
    def open_visit(request: Request, client: Client) -> None:
        visits.add(visit := Visit(engine, files.folder_of(request)))
        client.on_delete(visit.close)
        client.on_delete(lambda: visits.discard(visit))
        page.build(visit, files)

    @app.on_shutdown
    def stop_work() -> None:
        for visit in visits:
            visit.close()
        engine.close()

    site = FastAPI(routes=list(files.routes), openapi_url=None)
    # A browser shares cookies between the ports of a host, so each playground names its own.
    site.add_middleware(
        SessionMiddleware, secrets.token_hex(32), session_cookie=f"afs-{secrets.token_hex(4)}", max_age=None
    )
    site.add_middleware(OwnSiteOnly, ["localhost", socket.gethostname(), *names])
    # NiceGUI looks at every object in the process for its server, and one of torch's warns when it is looked at.
    warnings.filterwarnings("ignore", category=FutureWarning, module="nicegui.ui_run_with")
    ui.run_with(
        site,
        title="AFS",
        favicon="🎭",
        language="en-US",
        dark=None,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,  # which also sets how late a busy machine may answer a ping
        gzip_middleware_factory=None,  # nearly all bytes are pictures
    )
    return uvicorn.Server(
        uvicorn.Config(site, ws="wsproto", log_level="warning", timeout_graceful_shutdown=STOP_SECONDS)
    )


def run(engine: Engine, host: str, port: int, names: Collection[str]) -> None:
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # a closed terminal must not leave photos behind
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener, TemporaryDirectory() as scratch:
        playground = server(engine, Path(scratch), [host, *names])
        print(f"The playground is at http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
        playground.run([listener])
