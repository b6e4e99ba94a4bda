"""A person's games, in SQLite."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError, model_validator

from crib_agents.coach.grades import Marks
from crib_agents.players.shipped import coach
from crib_agents.support.database import Database
from crib_agents.table.game import PERSON, Saved, TableGame
from crib_agents.table.salvage import salvage
from crib_agents.table.schema import MIGRATIONS
from crib_env.engine.rows import ROLES, SOURCES
from crib_env.errors import InputError
from crib_env.game import totals_of
from crib_env.written.game import WrittenGame

_TIME = "'%Y-%m-%dT%H:%M:%SZ'"
_CHOSEN = "CASE WHEN json_valid(saved) THEN json_extract(saved, '$.setup.opponent') END"
_NEXT = "(SELECT ifnull(max(taken_up), 0) + 1 FROM games)"


class Summary(BaseModel):
    scores: tuple[int, int]
    over: bool
    skunks: int
    match_points: tuple[int, int]
    points: dict[str, dict[str, tuple[int, int]]]  # By role and source: points, and times counted.

    @model_validator(mode="after")
    def _check_whole(self) -> "Summary":
        if any(self.points.get(role, {}).keys() != set(SOURCES) for role in ROLES):
            raise ValueError("Some of the points are missing.")
        return self

    @classmethod
    def of(cls, table_game: TableGame) -> "Summary":
        game = table_game.game
        by_role = zip(ROLES, totals_of(game)[PERSON].tolist(), strict=True)
        return cls(
            scores=game.scores,
            over=table_game.over,
            skunks=game.skunks,
            match_points=table_game.match_points(),
            points={role: dict(zip(SOURCES, sums, strict=True)) for role, sums in by_role},
        )

    @property
    def won(self) -> bool:
        return self.over and self.scores[0] > self.scores[1]


class Pasted(BaseModel):
    """A game that was played elsewhere: its record, and what a list of games says of it."""

    text: str
    seat: Annotated[int, Field(ge=0, le=1)]  # The person's.
    opponent: str
    date: str  # As it was written.
    summary: Summary

    @classmethod
    def of(cls, text: str, game: WrittenGame, seat: int) -> "Pasted":
        over = game.winner is not None
        summary = Summary(
            scores=(game.scores[seat], game.scores[1 - seat]),
            over=over,
            skunks=game.terms.rules.skunks(min(game.scores)) if over else 0,
            match_points=(0, 0),
            points={role: dict.fromkeys(SOURCES, (0, 0)) for role in ROLES},
        )
        opponent = game.names[1 - seat]
        return cls(text=text, seat=seat, opponent=opponent, date=game.date, summary=summary)


class Entry(NamedTuple):
    number: int
    begun: str | None  # In UTC. Versions 1 and 2 did not note it.
    saved: Saved | Pasted
    summary: Summary
    marks: Marks | None  # Of the moves made without a hint, once today's coach has graded them.
    hints: int

    @property
    def first_of_match(self) -> int:
        return self.number if isinstance(self.saved, Pasted) else self.saved.match or self.number

    @property
    def elsewhere(self) -> bool:
        return isinstance(self.saved, Pasted)

    @property
    def date(self) -> str:
        """The date that a game from elsewhere gives. Its `begun` is only when it was added."""
        return self.saved.date if isinstance(self.saved, Pasted) else ""

    @property
    def is_ungraded(self) -> bool:
        return (self.summary.over or self.elsewhere) and not self.marks


class Damaged(InputError):
    def __init__(self, number: int) -> None:
        super().__init__(f"Game {number} is damaged, so it has been set aside in table.sqlite.")


class Stale(InputError):
    def __init__(self) -> None:
        super().__init__("The game has moved on, perhaps in another window.")


class History(Database):
    oldest_sqlite = 3, 35  # For RETURNING.

    def __init__(self, folder: Path) -> None:
        self.repair = salvage(path := folder / "table.sqlite")  # What the person is to be told.
        super().__init__(path, MIGRATIONS)

    def damaged(self, reason: str) -> InputError:
        return InputError(
            f"Cannot use {self.path}: {reason}. It is damaged. Start crib play again, which sets "
            "it aside and keeps all that can be read."
        )

    def add(self, saved: Saved) -> int:
        query = f"""
        INSERT INTO games (opponent, step, saved, begun, taken_up)
        VALUES (?, 0, ?, strftime({_TIME}, 'now'), {_NEXT}) RETURNING id
        """
        return int(self.run(query, saved.opponent, saved.model_dump_json())[0][0])

    def keep_pasted(self, pasted: Pasted, in_place_of: int | None = None) -> int:
        query = f"""
        INSERT INTO games (id, opponent, step, saved, begun, elsewhere)
        VALUES (?, '', 0, ?, strftime({_TIME}, 'now'), 1)
        ON CONFLICT DO UPDATE SET saved = excluded.saved, marks = NULL, coach = NULL RETURNING id
        """
        return int(self.run(query, in_place_of, pasted.model_dump_json())[0][0])

    def pasted(self, number: int) -> Pasted | None:
        """Return a game if it was played elsewhere."""
        query = "SELECT CAST(saved AS BLOB) FROM games WHERE id = ? AND elsewhere"
        try:
            return next((Pasted.model_validate_json(t) for (t,) in self.run(query, number)), None)
        except ValidationError:
            raise self.mark_damaged(number) from None

    def remove_pasted(self, number: int) -> None:
        if not self.pasted(number):
            raise InputError("Only a game that was played elsewhere can be removed.")
        self.run("DELETE FROM puzzles WHERE game = ?", number)
        self.run("DELETE FROM games WHERE id = ?", number)

    def take_up(self, number: int) -> None:
        self.run(f"UPDATE games SET taken_up = {_NEXT} WHERE id = ?", number)

    def latest(self, opponent: str | None = None) -> int | None:
        """Return the game last taken up; or the last against this key, or begun under it."""
        query = f"""
        SELECT id FROM games WHERE NOT (damaged OR elsewhere) AND (? IN (opponent, {_CHOSEN}) OR ?)
        ORDER BY taken_up DESC LIMIT 1
        """
        rows = self.run(query, opponent, opponent is None)
        return int(rows[0][0]) if rows else None

    def last_opponent(self) -> str | None:
        """Return the key that was chosen for the game last taken up."""
        rows = self.run(f"SELECT {_CHOSEN} FROM games WHERE id = ?", self.latest())
        return rows[0][0] if rows else None

    def step(self, number: int) -> int:
        return int(self.run("SELECT step FROM games WHERE id = ?", number)[0][0])

    def load(self, number: int) -> TableGame:
        """Replay a game. One that cannot be replayed is marked as damaged, and left as it is."""
        query = "SELECT CAST(saved AS BLOB), step FROM games WHERE id = ? AND NOT elsewhere"
        if not (rows := self.run(query, number)):
            raise InputError(f"There is no game {number} at this table.")
        with suppress(ValidationError, InputError):
            table_game = TableGame(number, Saved.model_validate_json(rows[0][0]))
            if table_game.step == rows[0][1]:
                return table_game
        raise self.mark_damaged(number)

    def mark_damaged(self, number: int) -> Damaged:
        self.run("UPDATE games SET damaged = 1 WHERE id = ?", number)
        return Damaged(number)

    def save(self, table_game: TableGame, since: int) -> None:
        """Save a game if the stored one is still at the step `since`: others may share it."""
        query = "UPDATE games SET step = ?, saved = ?, summary = ? WHERE id = ? AND step = ?"
        texts = table_game.saved.model_dump_json(), Summary.of(table_game).model_dump_json()
        if not self.run(f"{query} RETURNING id", table_game.step, *texts, table_game.number, since):
            raise Stale

    def note_hint(self, table_game: TableGame) -> None:
        place = table_game.step + table_game.bot_waits
        self.run("INSERT OR IGNORE INTO hints VALUES (?, ?)", table_game.number, place)

    def hinted(self, number: int) -> tuple[int, ...]:
        """Return the places of the moves that were made after a hint."""
        return tuple(move for (move,) in self.run("SELECT move FROM hints WHERE game = ?", number))

    def set_aside(self) -> list[int]:
        return [number for (number,) in self.run("SELECT id FROM games WHERE damaged ORDER BY id")]

    def graded_by_others(self) -> int:
        """Count the games whose grades are another coach's. Those grades are never shown."""
        query = "SELECT count(*) FROM games WHERE NOT damaged AND coach != ?"
        return int(self.run(query, coach().name)[0][0])

    def entries(self) -> list[Entry]:
        """Return every sound game, oldest first."""
        query = f"""
        SELECT id, strftime({_TIME}, begun), CAST(saved AS BLOB), CAST(summary AS BLOB),
        iif(coach = ?, CAST(marks AS BLOB), NULL), (SELECT count(*) FROM hints WHERE game = id)
        FROM games WHERE NOT damaged ORDER BY id
        """
        entries = []
        for number, begun, saved, summary, marks, hints in self.run(query, coach().name):
            with suppress(Damaged):
                game = self._read(number, saved, summary)
                entries.append(Entry(number, begun, *game, _marks_in(marks), hints))
        return entries

    def _read(
        self, number: int, saved: bytes, summary: bytes | None
    ) -> tuple[Saved | Pasted, Summary]:
        with suppress(ValidationError):
            return Saved.model_validate_json(saved), Summary.model_validate_json(summary or "")
        if pasted := self.pasted(number):
            return pasted, pasted.summary
        made = Summary.of(table_game := self.load(number))
        query = "UPDATE games SET summary = ? WHERE id = ? AND step = ?"
        self.run(query, made.model_dump_json(), number, table_game.step)
        return table_game.saved, made


def _marks_in(text: bytes | None) -> Marks | None:
    with suppress(ValidationError):
        return Marks.model_validate_json(text or "")
    return None
