"""Grades finished games, and keeps a person's errors as puzzles until they are solved."""

from contextlib import suppress

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import ERRORS, Marks
from crib_agents.coach.review import review
from crib_agents.table.game import PERSON, TableGame
from crib_agents.table.history import Damaged, History
from crib_env.errors import InputError
from crib_env.view import View

_SOUND = "game IN (SELECT id FROM games WHERE NOT damaged)"


class Practice:
    def __init__(self, history: History) -> None:
        self._history = history

    def grade(self, table_game: TableGame) -> Json:
        """The review of a finished game. Its marks and its errors are kept."""
        number, run = table_game.number, self._history.run
        result = review(table_game.record(), PERSON, self._history.hinted(number))
        for step in result["steps"]:
            if "verdict" in step and step["grade"] in ERRORS:
                query = "INSERT OR IGNORE INTO puzzles (game, move, cost) VALUES (?, ?, ?)"
                run(query, number, step["move"], step["verdict"]["cost"])
        marks = Marks.model_validate(result["marks"][0]).model_dump_json()
        run("UPDATE games SET marks = ? WHERE id = ?", marks, number)
        return result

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
        """The costliest of those missed least often, so a miss comes back after the others."""
        query = f"SELECT id FROM puzzles WHERE NOT solved AND {_SOUND} ORDER BY misses, cost DESC"
        rows = self._history.run(f"{query} LIMIT 1")
        return int(rows[0][0]) if rows else None

    def puzzle(self, number: int) -> View:
        """What the person saw when they went wrong."""
        if not (rows := self._history.run("SELECT game, move FROM puzzles WHERE id = ?", number)):
            raise InputError(f"There is no puzzle {number}.")
        [(game, move)] = rows
        return self._history.load(game).record().game(move).view(PERSON)

    def note_answer(self, number: int, grade: str) -> None:
        change = "misses = misses + 1" if grade in ERRORS else "solved = 1"
        self._history.run(f"UPDATE puzzles SET {change} WHERE id = ?", number)
