"""Grades finished games, and keeps a person's errors as puzzles until they are solved."""

from contextlib import suppress

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.review import Review, review
from crib_agents.table.game import PERSON, TableGame
from crib_agents.table.history import Damaged, History
from crib_env.errors import InputError
from crib_env.view import View

_SOUND = "game IN (SELECT id FROM games WHERE NOT damaged)"


class Practice:
    def __init__(self, history: History) -> None:
        self._history = history

    def grade(self, table_game: TableGame) -> Review:
        """Review a finished game, and keep its marks and its errors."""
        number, run = table_game.number, self._history.run
        found = review(table_game.record(), PERSON, self._history.hinted(number))
        for move in found.moves:
            if move.verdict and move.judged.grade in ERRORS:
                query = "INSERT OR IGNORE INTO puzzles (game, move, cost) VALUES (?, ?, ?)"
                run(query, number, move.place, move.verdict.made.cost)
        run("UPDATE games SET marks = ? WHERE id = ?", found.marks[0].model_dump_json(), number)
        return found

    def grade_some(self, most: int) -> int:
        """Grade the newest of the games that are waiting, and say how many still are."""
        waiting = [each for each in self._history.entries() if each.summary.over and not each.marks]
        for entry in waiting[::-1][:most]:
            with suppress(Damaged):
                self.grade(self._history.load(entry.number))
        return max(len(waiting) - most, 0)

    def counts(self) -> Json:
        query = f"SELECT count(*), total(solved) FROM puzzles WHERE {_SOUND}"
        [(puzzles, solved)] = self._history.run(query)
        return {"waiting": puzzles - int(solved), "solved": int(solved)}

    def next_puzzle(self) -> int | None:
        """Pick the costliest of those missed least often, so a miss comes back after the rest."""
        query = f"SELECT id FROM puzzles WHERE NOT solved AND {_SOUND} ORDER BY misses, cost DESC"
        rows = self._history.run(f"{query} LIMIT 1")
        return int(rows[0][0]) if rows else None

    def puzzle(self, number: int) -> View:
        """Return what the person saw when they went wrong."""
        if not (rows := self._history.run("SELECT game, move FROM puzzles WHERE id = ?", number)):
            raise InputError(f"There is no puzzle {number}.")
        [(game, move)] = rows
        return self._history.load(game).record().game(move).view(PERSON)

    def note_answer(self, number: int, grade: str) -> None:
        change = "misses = misses + 1" if grade in ERRORS else "solved = 1"
        self._history.run(f"UPDATE puzzles SET {change} WHERE id = ?", number)
