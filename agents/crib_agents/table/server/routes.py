"""The table's routes. The server holds the game, and the page holds none of its secrets."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from crib_agents.coach.analysis import hint, verdict
from crib_agents.coach.commentary import Json
from crib_agents.coach.to_json import hint_json, verdict_json
from crib_agents.table.game import Setup
from crib_agents.table.history import Stale
from crib_agents.table.opponents import introduce
from crib_agents.table.server.guards import Guards
from crib_agents.table.server.record_routes import record_router
from crib_agents.table.server.requests import Move, NewGame, Number
from crib_agents.table.server.startup import page_files
from crib_agents.table.server.study_routes import study_router
from crib_agents.table.session import BotFailed, Session
from crib_env.errors import InputError


def make_app(
    session: Session, offered: Setup, insist: bool = False, token: str | None = None
) -> FastAPI:
    """Make the server. `offered` fills in the form; with `insist`, no other game is resumed."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guards, token=token)
    _add_errors(app)
    # Routes run in any thread, and a bot's process belongs to one.
    lock, session.bot_thread = Lock(), ThreadPoolExecutor(1)
    found = session.current()
    differs = insist and found and not found.setup.agrees_with(offered)
    unasked = (found.number, found.step) if found and differs else None

    @app.get("/api/table")
    def table() -> Json:
        with lock:
            names, table_game, notice = session.opponents.names(), session.current(), None
            if table_game and not (notice := session.absence(table_game)):
                try:
                    session.resume(table_game)
                except InputError as error:
                    notice = _told(error)
            is_done = table_game and table_game.over and not table_game.match_goes_on
            news, session.notices = session.notices, []
            return {
                "news": news,
                "opponents": [introduce(key, name) for key, name in names.items()],
                "offered": offered.model_dump(),
                "insist": bool(table_game and (table_game.number, table_game.step) == unasked),
                "latest": table_game.number if table_game else 0,
                "game": table_game.for_person() if table_game and not notice else None,
                "notice": None if is_done else notice,
            }

    @app.post("/api/games")
    def new_game(asked: NewGame) -> Json:
        with lock:
            if asked.after != (table_game.number if (table_game := session.current()) else 0):
                raise Stale
            return session.new_game(asked.setup).for_person()

    @app.post("/api/games/{number}/move")
    def move(number: Number, asked: Move) -> Json:
        with lock:
            session.move(table_game := session.expect(number, asked.step), asked.move)
            return table_game.for_person()

    @app.post("/api/games/{number}/next")
    def next_game(number: Number) -> Json:
        with lock:
            return session.next_game(session.expect(number)).for_person()

    @app.post("/api/games/{number}/again")
    def other_seat(number: Number) -> Json:
        with lock:
            return session.swap_seats(session.expect(number)).for_person()

    @app.get("/api/games/{number}/hint")
    def options(number: Number, step: int | None = None) -> Json:
        with lock:
            found = hint((table_game := session.expect(number, step)).view)
            session.history.note_hint(table_game)
            return hint_json(found)

    @app.get("/api/games/{number}/grade")
    def grade(number: Number, step: int | None = None) -> Json:
        with lock:
            if not (choice := session.expect(number, step).last_choice):
                raise InputError("There is no choice to grade yet.")
            return verdict_json(verdict(*choice))

    @app.post("/api/games/{number}/resume")
    def resume(number: Number) -> Json:
        with lock:
            return session.take_up(number).for_person()

    app.include_router(record_router(session.history))
    app.include_router(study_router(session.history))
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
