"""The table's routes. The server holds the game, and the page holds none of its secrets."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse

from crib_agents.coach.commentary import Json
from crib_agents.coach.verdicts import explained_hint, verdict
from crib_agents.table.bodies import Move, NewGame, Number
from crib_agents.table.doorway import page_files
from crib_agents.table.guards import Guards
from crib_agents.table.history import Stale
from crib_agents.table.host import AWAY, BotFailed, Host
from crib_agents.table.line_up import introduce
from crib_agents.table.sitting import PERSON, Setup
from crib_agents.table.study_routes import study_router
from crib_env.errors import InputError
from crib_env.record_text import write_record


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
                notice = None if sitting.over else AWAY.format(sitting.saved.shown_name)
            elif sitting:
                try:
                    host.resume(sitting)
                except InputError as error:
                    notice = _told(error)
            playable = sitting and host.opponents.has(sitting.saved.opponent) and not notice
            news, host.notices = host.notices, []
            return {
                "news": news,
                "opponents": [introduce(key, name) for key, name in names.items()],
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
            found = explained_hint((sitting := host.expect(number, step)).game.view(PERSON))
            host.history.note_hint(sitting)
            return found

    @app.get("/api/games/{number}/grade")
    def grade(number: Number, step: int | None = None) -> Json:
        with lock:
            if not (choice := host.expect(number, step).last_choice):
                raise InputError("There is no choice to grade yet.")
            return verdict(*choice)

    @app.post("/api/games/{number}/resume")
    def resume(number: Number) -> Json:
        with lock:
            return host.take_up(number).for_person()

    @app.get("/api/games/{number}/record")
    def record(number: Number) -> PlainTextResponse:
        return PlainTextResponse(write_record(host.finished(number).record()))

    app.include_router(study_router(host))
    app.mount("/", page_files())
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
