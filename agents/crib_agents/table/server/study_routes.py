"""The routes for reviews, the history and practice. None reads the cards of a game in progress."""

import secrets
from typing import Literal

from fastapi import APIRouter

from crib_agents.coach.analysis import hint, verdict
from crib_agents.coach.commentary import Json
from crib_agents.coach.drills import drill
from crib_agents.coach.position import read_position
from crib_agents.coach.review import review
from crib_agents.coach.review_json import review_json
from crib_agents.coach.to_json import hint_json, position_json, verdict_json
from crib_agents.table.practice import Practice
from crib_agents.table.progress import game_list, opponent_statistics, trends
from crib_agents.table.server.requests import Analysis, Answer, Number, Upload
from crib_agents.table.session import Session
from crib_env.record_text import read_record
from crib_env.rules import Rules
from crib_env.view import View

Kind = Literal["mistakes", "discard", "play", "endgame"]

_GRADED_AT_ONCE = 3  # Games, so that a reply takes about a second.
_DRILL_NUMBERS = 10**9
_MADE_UP = "Where you left suits out, they were chosen to make no flush."


def study_router(session: Session) -> APIRouter:
    router, history, practice = APIRouter(prefix="/api"), session.history, Practice(session.history)

    @router.get("/games/{number}/review")
    def review_game(number: Number) -> Json:
        table_game = session.finished(number)
        opponent = {"nickname": table_game.nickname, "opponent": table_game.setup.opponent}
        return review_json(practice.grade(table_game)) | opponent

    @router.post("/review")
    def review_upload(upload: Upload) -> Json:
        return review_json(review(read_record(upload.record)))

    @router.get("/statistics")
    def statistics() -> Json:
        return {"opponents": opponent_statistics(history.entries())}

    @router.get("/history")
    def past_games() -> Json:
        entries = history.entries()
        return {"items": game_list(entries), "set_aside": history.set_aside(), **trends(entries)}

    @router.post("/history/grade")
    def grade_games() -> Json:
        return {"ungraded": practice.grade_some(_GRADED_AT_ONCE), **practice.counts()}

    def position(kind: Kind, number: int) -> View:
        return practice.puzzle(number) if kind == "mistakes" else drill(kind, number)

    @router.get("/practice/{kind}")
    def pose(kind: Kind) -> Json:
        number = practice.next_puzzle() if kind == "mistakes" else secrets.randbelow(_DRILL_NUMBERS)
        if number is None:  # A game that has just ended may not have been graded yet.
            practice.grade_some(_GRADED_AT_ONCE)
            number = practice.next_puzzle()
        posed = None if number is None else position_json(position(kind, number))
        return {"number": number, "position": posed, **practice.counts()}

    @router.post("/practice/{kind}/{number}")
    def answer(kind: Kind, number: Number, given: Answer) -> Json:
        found = verdict(position(kind, number), given.move)
        if kind == "mistakes":
            practice.note_answer(number, found.made.grade)
        return verdict_json(found) | practice.counts()

    @router.post("/analysis")
    def analyse(typed: Analysis) -> Json:
        variants = {"target", "stinkhole", "scoring"}
        rules = Rules(**typed.model_dump(include=variants))
        view, bare, assumed = read_position(**typed.model_dump(exclude=variants), rules=rules)
        notes = [_MADE_UP] if bare and not assumed else assumed
        return hint_json(hint(view)) | {"position": position_json(view), "assumed": notes}

    return router
