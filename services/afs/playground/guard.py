"""Keeps other web sites from reaching the page through a visitor's browser, and the page from reaching them."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HEADERS = {
    # NiceGUI has inline scripts and styles, and Vue compiles its templates in the browser.
    "Content-Security-Policy": "default-src 'self' data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class OwnSiteOnly:
    """`names` are those that the page is reached by, besides addresses."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self.app, self.names = app, {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (refusal := self._refusal(Headers(scope=scope))):
            app = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if not self._is_ours(urlsplit(f"//{host}").hostname or ""):
            return "This page is not served under that name. Use its address, or `afs ui --allow-host NAME`."
        if "origin" in headers and urlsplit(headers["origin"]).netloc != host:
            return "Another site cannot use this page."
        return None

    def _is_ours(self, name: str) -> bool:
        """Any site can point a name of its own at this machine, but it cannot be served from our address."""
        try:
            return bool(ipaddress.ip_address(name))
        except ValueError:
            return name in self.names
