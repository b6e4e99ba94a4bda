"""A person's games, in SQLite, and the statistics of the finished ones."""

import json
import logging
import os
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents.support.database import Database
from crib_agents.support.machine import data_folder
from crib_agents.table.sitting import PERSON, Json, Saved, Sitting
from crib_env.engine.rows import SOURCES
from crib_env.errors import InputError
from crib_env.game import totals_of

_VERSION_1 = """
CREATE TABLE games (
    id INTEGER PRIMARY KEY, opponent TEXT NOT NULL, step INTEGER NOT NULL, saved TEXT NOT NULL,
    counts TEXT
)
"""
# Version 1 told no player the scoring, and gave a single game one that meant nothing.
# Its `champion` was champion-v2.
_VERSION_2 = [
    "UPDATE games SET saved = json_set(saved, '$.scoring_told', json('false'))",
    """
    UPDATE games SET saved = json_set(saved, '$.setup.scoring', NULL)
    WHERE json_extract(saved, '$.setup.match_to') = 0
    AND json_extract(saved, '$.setup.scoring') = 'casual'
    """,
    """
    UPDATE games SET opponent = 'champion-v2', saved = json_set(saved, '$.champion', 'champion-v2')
    WHERE opponent = 'champion'
    """,
]
_MIGRATIONS = [[_VERSION_1], _VERSION_2]


class Stale(InputError):
    def __init__(self) -> None:
        super().__init__("The game has moved on, perhaps in another window.")


@cache
def _spare_home() -> TemporaryDirectory[str]:
    logging.getLogger("crib_env").warning(
        "Your data folder cannot be written, so games will not be kept. Set CRIB_HOME to keep them."
    )
    return TemporaryDirectory(prefix="crib-env-")


def home() -> Path:
    folder = data_folder()
    if os.environ.get("CRIB_HOME"):
        return folder
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_spare_home().name)


class History(Database):
    oldest_sqlite = 3, 35  # For RETURNING.

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "table.sqlite", _MIGRATIONS)

    def add(self, saved: Saved) -> int:
        query = "INSERT INTO games VALUES (NULL, ?, 0, ?, NULL) RETURNING id"
        return int(self.run(query, saved.opponent, saved.model_dump_json())[0][0])

    def latest(self, opponent: str | None = None) -> int | None:
        """The number of the newest game, or of the newest against this key, or begun under it."""
        keys = "opponent, json_extract(saved, '$.setup.opponent')"
        [(number,)] = self.run(
            f"SELECT max(id) FROM games WHERE ifnull(? IN ({keys}), 1)", opponent
        )
        return None if number is None else int(number)

    def step(self, number: int) -> int:
        return int(self.run("SELECT step FROM games WHERE id = ?", number)[0][0])

    def load(self, number: int) -> Sitting:
        if not (rows := self.run("SELECT saved FROM games WHERE id = ?", number)):
            raise InputError(f"There is no game {number}.")
        return Sitting(number, Saved.model_validate_json(rows[0][0]))

    def save(self, sitting: Sitting, since: int) -> None:
        """Only if the stored game is still at the step `since`: another process may share it."""
        counts = json.dumps(_counts(sitting)) if sitting.over and not sitting.saved.again else None
        query = "UPDATE games SET step = ?, saved = ?, counts = ? WHERE id = ? AND step = ?"
        values = sitting.step, sitting.saved.model_dump_json(), counts, sitting.number, since
        if not self.run(f"{query} RETURNING id", *values):
            raise Stale

    def statistics(self) -> list[Json]:
        """A row for each opponent."""
        names, totals = {}, defaultdict[str, Counter[str]](Counter)
        query = "SELECT opponent, saved, counts FROM games WHERE counts IS NOT NULL ORDER BY id"
        for key, saved, counts in self.run(query):
            names[key] = Saved.model_validate_json(saved).shown_name
            totals[key].update(json.loads(counts))
        return [
            {
                "opponent": names[key],
                **{name: total[name] for name in ("games", "wins", "skunks", "skunked")},
                **{
                    phase: total[phase] / times if (times := total[f"{phase}_times"]) else None
                    for phase in ("hand", "crib", "pegging")
                },
            }
            for key, total in totals.items()
        ]


def _counts(sitting: Sitting) -> Counter[str]:
    won, skunk = sitting.game.winner == PERSON, sitting.game.skunks > 0
    counts = Counter(games=1, wins=int(won), skunks=int(won and skunk), skunked=int(skunk > won))
    by_source = totals_of(sitting.game)[PERSON].sum(axis=0).tolist()
    for source, (points, times) in zip(SOURCES, by_source, strict=True):
        counts.update({source: points, f"{source}_times": times})
    return counts
