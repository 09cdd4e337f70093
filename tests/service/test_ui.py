from playwright.sync_api import expect, sync_playwright

from afs.serve.embedded import free_port
from tests.support.pictures import scene
from tests.support.processes import afs_process, eventually, get
from tests.support.programs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
expect.set_options(timeout=60_000)


def test_a_visit_to_the_playground(server, faces, blank, tmp_path):
    chromium, port, requests = program("chromium"), free_port(), []
    url = f"http://127.0.0.1:{port}"
    scene((1100, 600), (faces[1], 500, 0, 50), (faces[2], 300, 650, 100)).save(tmp_path / "group.png")
    (tmp_path / "temp").mkdir()
    options = {"log": tmp_path / "log", "env": {"TMPDIR": str(tmp_path / "temp")}}
    with (
        afs_process("ui", "--port", port, "--server", server.address, **options),
        sync_playwright() as playwright,
    ):
        eventually(lambda: get(url))
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, NO_OTHER_HOST])
        page = browser.new_page(viewport={"width": 1280, "height": 1150})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)

        page.locator("#source input[type=file]").set_input_files(blank)
        expect(page.get_by_text("no face was found.")).to_be_visible()
        page.locator("#source").get_by_role("button", name="Draw a generated face").click()
        page.locator("#target input[type=file]").set_input_files(tmp_path / "group.png")
        for found in ("Faces found: 1", "Faces found: 2"):
            expect(page.get_by_text(found)).to_be_visible()
        page.locator("#target .thumbnail-item").nth(1).click()
        page.get_by_role("button", name="Swap", exact=True).click()
        expect(page.get_by_text("Likeness to the source")).to_be_visible()

        inversions = server.log.read_text().count('"Invert"')
        page.get_by_label("number input for Style direction 0").fill("2")
        expect(page.locator("#mix img")).to_be_visible()
        page.screenshot(path=tmp_path / "swap.png")
        page.get_by_role("tab", name="Decompose").click()
        page.get_by_role("button", name="Decompose the source").click()
        expect(page.locator("#parts img")).to_have_count(3)
        page.screenshot(path=tmp_path / "decompose.png")
        assert server.log.read_text().count('"Invert"') == inversions
        assert list((tmp_path / "temp").rglob("group.png"))
        browser.close()
    assert [request for request in requests if not request.startswith((url, "data:", "blob:"))] == []
    assert not [path for path in (tmp_path / "temp").rglob("*") if path.is_file()]
