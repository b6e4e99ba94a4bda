"""The routes for the history and practice. None reads the cards of a game in progress."""

import secrets
from dataclasses import replace
from typing import Literal

from fastapi import APIRouter

from crib_agents.coach.analysis import hint
from crib_agents.coach.commentary import Json
from crib_agents.coach.drills import drill
from crib_agents.coach.grades import grade_for
from crib_agents.coach.position import read_position
from crib_agents.coach.to_json import hint_json
from crib_agents.players.shipped import coach
from crib_agents.table.history import History
from crib_agents.table.positions import Position
from crib_agents.table.practice import Practice, Puzzle
from crib_agents.table.progress import game_list, opponent_statistics, trends
from crib_agents.table.server.requests import Analysis, Answer, Number
from crib_env.rules import Rules

Kind = Literal["mistakes", "discard", "play", "endgame"]

_GRADED_AT_ONCE = 3  # Games, so that a reply takes about a second.
_DRILL_NUMBERS = 10**9
_NO_SUITS = (
    "Flushes and nobs need suits, so the hand and the crib leave them out. "
    "Net points and the chance to win take the suits as mixed."
)


def study_router(history: History) -> APIRouter:
    router, practice = APIRouter(prefix="/api"), Practice(history)

    @router.get("/statistics")
    def statistics() -> Json:
        return {"opponents": opponent_statistics(history.entries())}

    @router.get("/history")
    def past_games() -> Json:
        entries = history.entries()
        return trends(entries) | {
            "items": game_list(entries),
            "set_aside": history.set_aside(),
            "ungraded": sum(entry.is_ungraded for entry in entries),
            "graded_by_others": history.graded_by_others(),
            "coach": coach().name,
        }

    @router.post("/history/grade")
    def grade_games() -> Json:
        return {"ungraded": practice.grade_some(_GRADED_AT_ONCE), **practice.counts()}

    @router.get("/mistakes")
    def mistakes() -> Json:
        puzzles = list(map(_puzzle_json, practice.puzzles()))
        return {"puzzles": puzzles, "ungraded": sum(each.is_ungraded for each in history.entries())}

    def position(kind: Kind, number: int) -> Position:
        return practice.position(number) if kind == "mistakes" else Position(drill(kind, number))

    @router.get("/practice/{kind}")
    def pose_next(kind: Kind, phase: str = "", opponent: str = "") -> Json:
        if kind != "mistakes":
            return pose(kind, secrets.randbelow(_DRILL_NUMBERS))
        if practice.next_puzzle(phase, opponent) is None:
            practice.grade_some(_GRADED_AT_ONCE)  # A game may only just have ended.
        if (number := practice.next_puzzle(phase, opponent)) is None:
            return {"number": None, "position": None, **practice.counts()}
        return pose(kind, number)

    @router.get("/practice/{kind}/{number}")
    def pose(kind: Kind, number: Number, move: str = "") -> Json:
        """With a `move`, its verdict is given again, and does not count as an answer."""
        posed, puzzles = position(kind, number), practice.puzzles() if kind == "mistakes" else []
        return practice.counts() | {
            "number": number,
            "position": posed.for_page(),
            "puzzle": next((_puzzle_json(each) for each in puzzles if each.number == number), None),
            "verdict": posed.judge(move[:40]) if move else None,
        }

    @router.post("/practice/{kind}/{number}")
    def answer(kind: Kind, number: Number, given: Answer) -> Json:
        judged = position(kind, number).judge(given.move)
        if kind == "mistakes":
            practice.note_answer(number, judged["right"])
        return judged | practice.counts()

    @router.post("/analysis")
    def analyse(typed: Analysis) -> Json:
        variants = {"target", "stinkhole", "scoring"}
        rules = Rules(**typed.model_dump(include=variants))
        view, bare, assumed = read_position(**typed.model_dump(exclude=variants), rules=rules)
        found = hint(view, bare)
        return hint_json(replace(found, moves=found.distinct())) | {
            "position": Position(view, bare).for_page(),
            "assumed": [_NO_SUITS] if bare and not typed.starter else assumed,
        }

    return router


def _puzzle_json(puzzle: Puzzle) -> Json:
    grade = "miscount" if puzzle.phase == "show" else grade_for(puzzle.cost)
    return puzzle._asdict() | {"made": puzzle.made.split(), "grade": grade}
