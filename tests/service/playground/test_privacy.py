"""Who can reach a visitor's photos, and for how long."""

import gc
import http.client
import signal

from playwright.sync_api import expect

from afs.playground.reading import Reading
from afs.serve.embedded import free_port
from tests.support.processes import afs_process, eventually, get

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_one_visitor_never_sees_anothers_photos(visit, portraits):
    first = visit()
    first.swap(portraits[0], portraits[1])
    first.link("1-swapped-with-0.png")
    second = visit()
    expect(second.result).to_contain_text("Add a source and a target")
    assert second.page.locator("img").count() == 0
    for address in first.page.locator("img").evaluate_all("images => images.map(image => image.src)"):
        assert first.page.request.get(address).headers["cache-control"] == "no-store"
        assert second.page.request.get(address).status == 404


def test_another_site_can_neither_drive_nor_frame_the_page(playground):
    def answer(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", playground.port, timeout=30)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            connection.close()
            return response

    socket = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    for path, usual, status in (("/", {}, 200), (socket, WEBSOCKET, 101)):
        assert answer(path, **usual, Origin=playground.url).status == status
        assert answer(path, **usual, Host="studio.example", Origin="https://studio.example").status == status
        for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
            assert answer(path, **usual, Origin=origin).status == 403
        assert answer(path, **usual, Host="other.example", Origin="http://other.example").status == 403
    assert "frame-ancestors 'none'" in answer("/").headers["Content-Security-Policy"]


def test_photos_and_results_go_together_when_unused_or_on_request(
    visitor, playground, portraits, monkeypatch
):
    def readings():
        gc.collect()
        return [value for value in gc.get_objects() if type(value) is Reading and not value.photo.exists()]

    others = files_in(playground.scratch)
    visitor.press("Try an example")
    visitor.link("generated-0-swapped-with-generated-18.jpg")
    visitor.press("Delete my photos")
    visitor.sees_no_result("Add a source and a target")
    assert files_in(playground.scratch) <= others

    visitor.swap(portraits[0], portraits[1])
    visitor.link("1-swapped-with-0.png")
    monkeypatch.setattr("afs.playground.visit.KEPT_SECONDS", 0.2)
    visitor.open("Edit")
    expect(visitor.page.get_by_text("Your photos and results were deleted")).to_be_visible()
    assert visitor.page.locator("img, a[download]").count() == 0
    assert files_in(playground.scratch) <= others and not readings()


def test_the_command_outlasts_its_server_and_leaves_nothing_when_it_stops(visit, server, portraits, tmp_path):
    (temp := tmp_path / "temp").mkdir()
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = {"log": tmp_path / "log", "env": {"TMPDIR": str(temp)}}
    with afs_process("ui", "--port", port, "--server", server.address, **options) as ui:
        eventually(lambda: get(url))
        visitor = visit(url)
        visitor.swap(portraits[0], portraits[1])
        visitor.link("1-swapped-with-0.png")

        starts = server.log.read_text().count("is ready on")
        server.stop()
        try:
            visitor.number("Strength").fill("0.5")
            visitor.sees_no_result(f"cannot reach AFS at {server.address}")
            visitor.upload(visitor.source, portraits[2])
        finally:
            server.start()
            eventually(lambda: server.log.read_text().count("is ready on") > starts, timeout=240)
        expect(visitor.source.get_by_role("alert")).to_contain_text("cannot reach AFS")
        expect(visitor.target).to_contain_text("1.png: 1 face")
        visitor.press("Try again")
        visitor.download("1-swapped-with-2-strength-0.5.png")

        assert files_in(temp)
        ui.process.send_signal(signal.SIGTERM)
        assert ui.process.wait(60) == 0 and not files_in(temp)
        expect(visitor.page.get_by_text("Connection lost")).to_be_visible()
        ui.start()
        visitor.sees_no_result("Add a source and a target")
        assert visitor.page.locator("img").count() == 0
    assert ui.log.read_text() == f"The playground is at {url}\n" * 2
