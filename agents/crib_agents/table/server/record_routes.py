"""The routes for records and their reviews. None reads the cards of a game in progress."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from crib_agents.coach.commentary import Json
from crib_agents.coach.review import Review, review
from crib_agents.coach.review_json import finding_json, review_json
from crib_agents.table.history import History
from crib_agents.table.practice import Practice, unaided_marks
from crib_agents.table.records import Original, Records, altered_sentence
from crib_agents.table.server.requests import File, Number, Side, Upload, seat_of
from crib_env.text_file import decode_text
from crib_env.written.reading import read_game, read_lines
from crib_env.written.words import assumption_sentences


def record_router(history: History) -> APIRouter:
    router, records, practice = APIRouter(prefix="/api"), Records(history), Practice(history)

    @router.get("/games/{number}/record")
    def record(number: Number) -> PlainTextResponse:
        return PlainTextResponse(records.text(number))

    @router.get("/games/{number}/review")
    def review_game(number: Number, side: Side = None) -> Json:
        game, own = records.game(number)
        is_own_side = seat_of(side) in (None, own)
        found = practice.grade(number) if is_own_side else review(game, 1 - own)
        reply = _review_json(found)
        if history.pasted(number):
            return reply | {"elsewhere": True}
        table_game = history.load(number)
        return reply | {"nickname": table_game.nickname, "opponent": table_game.setup.opponent}

    @router.post("/review")
    def review_upload(upload: Upload) -> Json:
        game = read_game(upload.record)
        found = review(game, seat_of(upload.side))
        return _review_json(found) | _origin(records.original_of(game))

    @router.post("/records")
    def keep(upload: Upload) -> Json:
        return {"id": records.keep(upload.record, seat_of(upload.side))}

    @router.post("/games/{number}/remove")
    def remove(number: Number) -> Json:
        history.remove_pasted(number)
        return {}

    @router.post("/records/read")
    def read(upload: Upload) -> Json:
        reading = read_lines(upload.record)
        reply = {"lines": [line._asdict() for line in reading.lines], "refusal": reading.refusal}
        if (game := reading.game) is None:
            return reply
        return reply | {
            "sides": {"AB"[seat]: game.names[seat] for seat in game.known_seats},
            "findings": [finding_json(finding, game) for finding in game.findings],
            "assumed": assumption_sentences(game),
            **_origin(records.original_of(game)),
        }

    @router.post("/records/decode")
    def decode(file: File) -> Json:
        return {"record": decode_text(file.content)}

    return router


def _review_json(found: Review) -> Json:
    return review_json(found) | {"unaided": unaided_marks(found).accuracy()["overall"]}


def _origin(original: Original | None) -> Json:
    return {
        "game": original.number if original else None,
        "altered": altered_sentence(original) if original and original.difference else None,
    }
