import threading
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from afs.serve.embedded import free_port
from tests.support.pictures import scene
from tests.support.processes import eventually
from tests.support.programs import program
from tests.support.visitor import Visitor

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def playground(local, tmp_path_factory):
    """In this process, so that a test can hold up the engine's calls."""
    from afs.playground.server import server

    scratch = tmp_path_factory.mktemp("playground")
    page = server(local, scratch, ["studio.example"])
    page.config.port = free_port()
    (thread := threading.Thread(target=page.run)).start()
    eventually(lambda: page.started)
    yield SimpleNamespace(url=f"http://127.0.0.1:{page.config.port}", port=page.config.port, scratch=scratch)
    page.should_exit = True
    thread.join()


@pytest.fixture(scope="module")
def browser():
    """Not for the session, as Playwright occupies this thread's event loop."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=[*QUIET, NO_OTHER_HOST, "--disable-gpu"]
        )


@pytest.fixture
def visit(browser, playground, caplog):
    """Opens the page as someone new. No visit may crash either side, or ask another host for anything."""
    visitors = []

    def visit(url=playground.url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.leave()
    assert [record for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@pytest.fixture
def visitor(visit):
    return visit()


@pytest.fixture
def calls(local, monkeypatch):
    """Counts the engine's calls by name. Those that begin within `held()` wait until it ends."""
    transport, flowing = local.coroutines.transport, threading.Event()
    calls = SimpleNamespace(begun=Counter(), ended=Counter())

    def counted(real):
        async def call(first, *rest):
            name = first if isinstance(first, str) else "video"
            calls.begun[name] += 1
            assert flowing.wait(120)
            try:
                return await real(first, *rest)
            finally:
                calls.ended[name] += 1

        return call

    @contextmanager
    def held():
        flowing.clear()
        try:
            yield
        finally:
            flowing.set()

    flowing.set()
    for method in ("call", "convert"):
        monkeypatch.setattr(transport, method, counted(getattr(transport, method)))
    calls.held, calls.settle = held, lambda: eventually(lambda: calls.begun == calls.ended, pause=0.05)
    return calls


@pytest.fixture(scope="session")
def pair(faces, tmp_path_factory):
    path = tmp_path_factory.mktemp("pair") / "pair.png"
    scene((600, 320), (faces[1], 280, 15, 20), (faces[3], 220, 340, 50)).save(path)
    return path
