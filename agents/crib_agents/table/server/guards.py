"""What a request must be for the table to look at it."""

import ipaddress
import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crib_agents.support.files import write_whole
from crib_env.text_file import read_text

MAX_BODY = 3_001_000  # Room for a record of 1 MB, with the escapes of JSON.
_COOKIE = "crib-table"
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def lasting_token(folder: Path) -> str:
    path = folder / "token"
    if not (path.is_file() and (token := read_text(path, 1000).strip())):
        write_whole(path, token := secrets.token_urlsafe(16))
        os.chmod(path, 0o600)
    return token


class Guards:
    """Refuses foreign requests. A `token` opens the table to the network, for its bearers."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._token and not refusal:
                    life = "Max-Age=31536000; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", f"{_COOKIE}={self._token}; Path=/; {life}")
            await send(message)

        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, host = request.headers, request.headers.get("host", "")
        if not self._is_own(host):
            return 403, "This is not the table's address."
        link = request.scope["path"] == "/" and request.method == "GET"
        elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not link
        if elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Another site may not use the table."
        if self._token:
            offered = request.query_params.get("token") or request.cookies.get(_COOKIE, "")
            if not secrets.compare_digest(offered.encode(), self._token.encode()):
                return 403, "Open the whole address that crib play printed, with its token."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return 413, f"A request may be at most {MAX_BODY:,} bytes, and a record 1 MB."
        if request.method == "POST" and not headers.get("content-type", "").startswith(
            "application/json"
        ):
            return 415, "A request must be JSON."
        return None

    def _is_own(self, host: str) -> bool:
        """Tell whether a host is ours. Any name but localhost could be a stranger's."""
        try:
            name = "" if "@" in host else urlsplit(f"//{host}").hostname or ""
            return (
                name == "localhost" or ipaddress.ip_address(name).is_loopback or bool(self._token)
            )
        except ValueError:
            return False
