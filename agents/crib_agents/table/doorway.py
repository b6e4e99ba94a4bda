"""Serves the page at once, while the table behind it is still loading. It imports nothing heavy."""

import asyncio
import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from crib_agents.table.guards import Guards


def page_files() -> StaticFiles:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break modules.
    return StaticFiles(directory=Path(__file__).with_name("web"), html=True)


class Doorway:
    """Until there is a `table`, /api/status says what is awaited, and its other routes wait."""

    def __init__(self, token: str | None) -> None:
        self.table: ASGIApp | None = None
        self.waiting = "Loading the players…"
        self.token, self._closed = token, False
        self._page = Guards(Starlette(routes=[Mount("/", page_files())]), token)

    def close(self) -> None:
        self._closed = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._app_for(scope["path"]))(scope, receive, send)

    async def _app_for(self, path: str) -> ASGIApp:
        if not path.startswith("/api/"):
            return self.table or self._page
        if path == "/api/status":
            status = {"waiting": None if self.table else self.waiting}
            return Guards(JSONResponse(status), self.token)
        while not (self.table or self._closed):
            await asyncio.sleep(0.05)
        closed = JSONResponse({"error": "The table has closed. Its terminal says why."}, 503)
        return self.table or Guards(closed, self.token)
