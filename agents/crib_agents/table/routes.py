"""The table's routes. The server holds the game, and the page holds none of its secrets."""

import mimetypes
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import Annotated

from fastapi import FastAPI, Request
from fastapi import Path as InPath
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field

from crib_agents.coach.hints import hint
from crib_agents.coach.review import review
from crib_agents.table.guards import Guards
from crib_agents.table.history import Stale
from crib_agents.table.host import BotFailed, Host
from crib_agents.table.sitting import PERSON, Json, Setup
from crib_env.errors import InputError
from crib_env.record_text import read_record, write_record

_AWAY = "To finish your game against {}, start crib play as you did when you began it."

Number = Annotated[int, InPath(ge=0, lt=2**63)]


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewGame(_Body):
    after: int  # The game that the page last knew, or 0, so that a double tap starts only one.
    setup: Setup


class Move(_Body):
    step: int
    move: Annotated[str, Field(max_length=40)]


class Upload(_Body):
    record: str


def make_app(host: Host, offered: Setup, insist: bool = False, token: str | None = None) -> FastAPI:
    """`offered` fills in the new-game form. With `insist`, another game is not resumed unasked."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guards, token=token)
    _add_errors(app)
    # Routes run in any thread, and a bot's process belongs to one.
    lock, host.bot_thread = Lock(), ThreadPoolExecutor(1)
    found = host.current()
    differs = insist and found and not found.setup.agrees_with(offered)
    unasked = (found.number, found.step) if found and differs else None

    @app.get("/api/table")
    def table() -> Json:
        with lock:
            names, sitting, notice = host.opponents.names(), host.current(), None
            if sitting and not host.opponents.has(sitting.saved.opponent):
                notice = None if sitting.over else _AWAY.format(sitting.saved.shown_name)
            elif sitting:
                try:
                    host.resume(sitting)
                except InputError as error:
                    notice = _told(error)
            playable = sitting and host.opponents.has(sitting.saved.opponent) and not notice
            return {
                "opponents": [{"key": key, "name": name} for key, name in names.items()],
                "offered": offered.model_dump(),
                "insist": bool(sitting and (sitting.number, sitting.step) == unasked),
                "latest": sitting.number if sitting else 0,
                "game": sitting.for_person() if sitting and playable else None,
                "notice": notice,
            }

    @app.post("/api/games")
    def new_game(asked: NewGame) -> Json:
        with lock:
            if asked.after != (sitting.number if (sitting := host.current()) else 0):
                raise Stale
            return host.new_game(asked.setup).for_person()

    @app.post("/api/games/{number}/move")
    def move(number: Number, asked: Move) -> Json:
        with lock:
            host.move(sitting := host.expect(number, asked.step), asked.move)
            return sitting.for_person()

    @app.post("/api/games/{number}/next")
    def next_game(number: Number) -> Json:
        with lock:
            host.expect(number)
            return host.begin(host.finished(number).following()).for_person()

    @app.post("/api/games/{number}/again")
    def other_seat(number: Number) -> Json:
        with lock:
            host.expect(number)
            return host.begin(host.finished(number).from_other_seat()).for_person()

    @app.get("/api/games/{number}/hint")
    def options(number: Number, step: int | None = None) -> Json:
        with lock:
            return {"options": hint(host.expect(number, step).game.view(PERSON))}

    @app.get("/api/games/{number}/record")
    def record(number: Number) -> PlainTextResponse:
        return PlainTextResponse(write_record(host.finished(number).record()))

    @app.get("/api/games/{number}/review")
    def review_game(number: Number) -> Json:
        return review(host.finished(number).record())

    @app.post("/api/review")
    def review_upload(upload: Upload) -> Json:
        return review(read_record(upload.record))

    @app.get("/api/statistics")
    def statistics() -> Json:
        return {"opponents": host.history.statistics()}

    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break modules.
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("web"), html=True))
    return app


def _add_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> JSONResponse:
        status = 409 if isinstance(error, Stale) else 502 if isinstance(error, BotFailed) else 400
        return JSONResponse({"error": _told(error)}, status)

    @app.exception_handler(RequestValidationError)
    def refuse_malformed(_: Request, errors: RequestValidationError) -> JSONResponse:
        error = errors.errors()[0]
        return JSONResponse({"error": f"{ascii(error['loc'][-1])[:40]}: {error['msg']}."}, 422)


def _told(error: InputError) -> str:
    if isinstance(error, BotFailed):
        traceback.print_exception(error.__cause__, limit=-1)
        return f"{error} The reason is in the terminal that runs the table."
    return str(error).encode(errors="replace").decode()
