"""A person at the playground, in a real browser."""

from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


class Visitor:
    def __init__(self, browser, url, **options):
        self.url, self.requests, self.crashes = url, [], []
        self.page = browser.new_context(**{"viewport": {"width": 1366, "height": 900}} | options).new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.crashes.append(error))
        self.page.on(
            "console", lambda line: "Content Security" in line.text and self.crashes.append(line.text)
        )
        self.page.goto(url)
        self.source, self.target, self.result = map(self.page.locator, ("#source", "#target", "#result"))

    def leave(self):
        self.page.context.close()
        assert not self.crashes
        assert [url for url in self.requests if not url.startswith((self.url, "data:"))] == []

    def upload(self, card, path):
        card.locator("input[type=file]").set_input_files(path)
        expect(card).to_contain_text(path.name)

    def swap(self, source, target):
        self.upload(self.source, source)
        self.upload(self.target, target)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def open(self, tool):
        self.page.get_by_role("tab", name=tool).click()
        expect(self.page.get_by_role("tab", name=tool)).to_have_attribute("aria-selected", "true")

    def number(self, label):
        return self.page.get_by_role("spinbutton", name=label, exact=True)

    def link(self, name):
        """That of the download with this name, once it is offered."""
        expect(link := self.result.locator(f'a[download="{name}"]')).to_be_visible()
        return link

    def download(self, name):
        with self.page.expect_download() as started:
            self.link(name).click()
        assert started.value.suggested_filename == name
        return Path(started.value.path())

    def picture(self, name):
        return Image.open(self.download(name))

    def sees_no_result(self, saying):
        expect(self.result).to_contain_text(saying)
        assert self.result.locator("a, video, img:not(.backdrop img)").count() == 0
        assert "Likeness" not in self.result.inner_text()

    def sees_loaded(self, image):
        expect(image).not_to_have_js_property("naturalWidth", 0)
