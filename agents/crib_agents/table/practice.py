"""Grades finished games, and keeps a person's errors as puzzles until they are solved."""

import json
from contextlib import suppress
from typing import NamedTuple

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import ERRORS, Marks
from crib_agents.coach.review import Move, Review, review
from crib_agents.players.shipped import coach
from crib_agents.table.history import Damaged, History
from crib_agents.table.positions import Position
from crib_agents.table.progress import opponents_by_game
from crib_agents.table.records import Records
from crib_env.errors import InputError


class Puzzle(NamedTuple):
    """A mistake, and the game that it was made in."""

    number: int
    game: int
    phase: str
    made: str  # The cards, or under muggins the claim.
    cost: float
    solved: bool
    begun: str | None
    opponent: str
    elsewhere: bool
    date: str  # Of a game from elsewhere, as it was written.


class Practice:
    def __init__(self, history: History) -> None:
        self._history, self._records = history, Records(history)

    def grade(self, number: int) -> Review:
        """Review a finished game, and keep its marks and its errors in place of any before."""
        history, found = self._history, review(*self._records.game(number))
        errors = [move for move in found.moves if _is_error(move)]
        for move in errors:
            query = """
            INSERT INTO puzzles (game, move, cost, phase, made) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET cost = excluded.cost, made = excluded.made
            """
            before, after = move.judged.before, move.judged.after
            # It is a share of a win, also in a match, so that the list has one unit.
            cost = move.verdict.made.cost if move.verdict else max(before.chance - after.chance, 0)
            made = " ".join(move.judged.made)
            history.run(query, number, move.place, cost, move.view.phase, made)
        query = (
            "DELETE FROM puzzles WHERE game = ? AND move NOT IN (SELECT value FROM json_each(?))"
        )
        history.run(query, number, json.dumps([move.place for move in errors]))
        query = "UPDATE games SET marks = ?, coach = ? WHERE id = ?"
        history.run(query, unaided_marks(found).model_dump_json(), coach().name, number)
        return found

    def grade_some(self, most: int | None = None) -> int:
        """Grade the newest of the games that are waiting, or all. Say how many still are."""
        waiting = [each.number for each in self._history.entries() if each.is_ungraded][::-1]
        for number in waiting[:most]:
            with suppress(Damaged):
                self.grade(number)
        return len(waiting) - len(waiting[:most])

    def puzzles(self) -> list[Puzzle]:
        """List the puzzles as they will be posed: a miss comes back after the rest.

        Those of a game that today's coach has yet to grade are left out.
        """
        games = {entry.number: entry for entry in self._history.entries()}
        names = opponents_by_game(list(games.values()))
        query = """
        SELECT id, game, phase, made, cost, solved FROM puzzles ORDER BY solved, misses, cost DESC
        """
        puzzles = []
        for number, game, phase, made, cost, solved in self._history.run(query):
            if (entry := games.get(game)) and entry.marks:
                source = entry.begun, names[game], entry.elsewhere, entry.date
                puzzles.append(Puzzle(number, game, phase, made, cost, bool(solved), *source))
        return puzzles

    def counts(self) -> Json:
        solved = [puzzle.solved for puzzle in self.puzzles()]
        return {"waiting": solved.count(False), "solved": solved.count(True)}

    def next_puzzle(self, phase: str = "", opponent: str = "") -> int | None:
        """Pick the first unsolved puzzle, of a phase and against an opponent if they are named."""
        for puzzle in self.puzzles():
            is_wanted = phase in ("", puzzle.phase) and opponent in ("", puzzle.opponent)
            if is_wanted and not puzzle.solved:
                return puzzle.number
        return None

    def position(self, number: int) -> Position:
        """Return what the person saw when they went wrong."""
        if not (rows := self._history.run("SELECT game, move FROM puzzles WHERE id = ?", number)):
            raise InputError(f"There is no puzzle {number}.")
        [(game, move)] = rows
        return Position.of(next(t for t in self._records.game(game)[0].turns if t.place == move))

    def note_answer(self, number: int, is_right: bool) -> None:
        change = "solved = 1" if is_right else "misses = misses + 1"
        self._history.run(f"UPDATE puzzles SET {change} WHERE id = ?", number)


def unaided_marks(found: Review) -> Marks:
    """Add up the reviewed side's own choices, which leaves out those made after a hint."""
    marks = Marks()
    for move in found.moves:
        if move.verdict and not move.hinted:
            marks.add(move.view, list(move.verdict.hint.moves), move.verdict.made)
    return marks


def _is_error(move: Move) -> bool:
    """Tell whether a move should come back. A wrong count does, however little it cost."""
    if move.view.phase == "show":
        return move.judged.made != move.judged.better
    return move.judged.grade in ERRORS
