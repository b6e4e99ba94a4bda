"""Serves the page at once, while the table behind it is still loading. It imports nothing heavy."""

import asyncio
import errno
import ipaddress
import mimetypes
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import ifaddr
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from crib_agents.table.server.guards import Guards
from crib_env.errors import InputError

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
_PORTS = range(8121, 8141)


def page_files() -> StaticFiles:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break modules.
    return StaticFiles(directory=Path(__file__).parents[1] / "web", html=True)


class StartupApp:
    """Stands in until there is a `table`: /api/status says why, and the other routes wait."""

    def __init__(self, token: str | None) -> None:
        self.table: ASGIApp | None = None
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
            status = {"waiting": None if self.table else "Setting the table…"}
            return Guards(JSONResponse(status), self.token)
        while not (self.table or self._closed):
            await asyncio.sleep(0.05)
        closed = JSONResponse({"error": "The table has closed. Its terminal says why."}, 503)
        return self.table or Guards(closed, self.token)


def listen(address: str, port: int | None) -> socket.socket:
    """Listen on `port`, or else on the first of the usual ports that is free."""
    for choice in _PORTS if port is None else [port]:
        try:
            return socket.create_server((address, choice))
        except OSError as error:
            busy = error.errno == errno.EADDRINUSE
            if not busy or port is not None:
                cause = "it is in use" if busy else error.strerror
                raise InputError(f"Cannot listen on port {choice}: {cause}. Try --port.") from None
    raise InputError(f"Ports {_PORTS[0]} to {_PORTS[-1]} are in use. Try --port.")


def network_addresses() -> list[str]:
    """List this machine's addresses, with the likeliest to be on the home network first."""
    found = [ip.ip for card in ifaddr.get_adapters() for ip in card.ips if isinstance(ip.ip, str)]
    usable = [ip for ip in found if not ipaddress.ip_address(ip).is_loopback]
    usable = [ip for ip in usable if not ipaddress.ip_address(ip).is_link_local]
    return sorted(usable, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))


@contextmanager
def serving(startup_app: StartupApp, listener: socket.socket) -> Iterator[Callable[[], None]]:
    """Serve from a thread, so that the caller can load the table. Give a wait for Ctrl-C."""
    # Without this, a small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        startup_app,
        log_config=None,  # Its own would close every log handler of the program that called us.
        log_level="error",
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=[[listener]], daemon=True)

    def wait() -> None:
        while thread.is_alive():
            time.sleep(0.2)  # On Windows, Ctrl-C does not interrupt a join.

    thread.start()
    try:
        yield wait
    finally:
        startup_app.close()
        server.should_exit = True
        thread.join()
