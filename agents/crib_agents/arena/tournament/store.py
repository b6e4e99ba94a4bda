"""The blocks of games that a tournament has played, by who played them."""

import hashlib
import json
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena.play import Block, Conditions
from crib_agents.support.database import Database
from crib_agents.support.files import versions
from crib_agents.support.user_code.sources import Sources, text_digest
from crib_env import engine
from crib_env.engine.rows import TOTALS_SHAPE, Array

STORE_NAME = "games.sqlite"
_VERSION_1 = """
CREATE TABLE blocks (
    match TEXT, first INTEGER, stop INTEGER, scores BLOB NOT NULL, points BLOB NOT NULL,
    PRIMARY KEY (match, first, stop)
)
"""
# A block of version 1 has no code, and its `points` are summed over its games, in 64 bits.
# Later ones have a byte for each total of each game, so any part of them can be read.
_VERSION_2 = "ALTER TABLE blocks ADD COLUMN code TEXT"
# `sources` is what the players' code had read by then, as JSON. It is null if that is not all.
_VERSION_3 = [
    "ALTER TABLE blocks ADD COLUMN sources TEXT DEFAULT '{}'",
    "ALTER TABLE blocks ADD COLUMN checksum TEXT",
    "CREATE TABLE seeds (seed TEXT, drawn INTEGER, bots TEXT, PRIMARY KEY (seed, drawn, bots))",
]
# `luck` is float64[pairs, kinds], or null if it was not measured.
_VERSION_4 = "ALTER TABLE blocks ADD COLUMN luck BLOB"
_MIGRATIONS = [[_VERSION_1], [_VERSION_2], _VERSION_3, [_VERSION_4]]
_COLUMNS = "match, first, stop, scores, points, code, sources"
# A game's totals leave out the pegging of an unfinished play, and take a last count in full.
_MOST_UNCOUNTED, _MOST_OVER = 40, 29


class StoredPairs(NamedTuple):
    """Pairs that can be read from one stored block."""

    numbers: range
    block: range
    code: str | None  # The `code_version` that played them.


class Store(Database):
    """The saved blocks. A match's key holds both players' identities, the seed and the rules."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / STORE_NAME, _MIGRATIONS)

    def find(self, match: str, pairs: int) -> tuple[list[StoredPairs], list[range]]:
        """Split the first `pairs` into the saved ones, once each and in order, and the rest."""
        query = "SELECT first, stop, code FROM blocks WHERE match = ? ORDER BY first, stop DESC"
        saved, missing, at = [], [], 0
        for first, stop, code in self.run(query, match):
            block, numbers = range(first, stop), range(max(first, at), min(stop, pairs))
            if numbers and (code or numbers == block):
                missing.append(range(at, numbers.start))
                saved.append(StoredPairs(numbers, block, code))
                at = numbers.stop
        return saved, list(filter(None, [*missing, range(at, pairs)]))

    def add(self, match: str, block: Block, sources: Sources) -> None:
        arrays = block.scores.astype("u1").tobytes(), block.points.astype("u1").tobytes()
        read = None if sources.unseen else json.dumps(sources.digests)
        row = match, block.numbers.start, block.numbers.stop, *arrays, code_version(), read
        luck = None if block.luck is None else block.luck.astype("<f8").tobytes()
        statement = f"INSERT OR REPLACE INTO blocks ({_COLUMNS}, luck, checksum)"
        self.run(f"{statement} VALUES ({'?, ' * 8}?)", *row, luck, _checksum(row, luck))

    def get(self, match: str, saved: StoredPairs) -> Block:
        query = "SELECT scores, points, luck FROM blocks WHERE match = ? AND first = ? AND stop = ?"
        [(scores, points, luck)] = self.run(query, match, saved.block.start, saved.block.stop)
        first, stop = (end - saved.block.start for end in (saved.numbers.start, saved.numbers.stop))
        scores, points = _arrays(scores, points, saved.code)
        if luck is not None:
            luck = np.frombuffer(luck, "<f8").reshape(len(scores), -1)[first:stop]
        return Block(saved.numbers, scores[first:stop], points[2 * first : 2 * stop], luck)

    def drop_damaged(self, match: str, conditions: Conditions) -> int:
        """Remove the blocks that are not as they were written. Returns how many there were."""
        query = f"SELECT rowid, checksum, luck, {_COLUMNS} FROM blocks WHERE match = ?"
        damaged = [
            number
            for number, checksum, luck, *row in self.run(query, match)
            if not (
                checksum == _checksum(row, luck)
                if checksum
                else _is_possible(conditions, *row[1:6])
            )
        ]
        for number in damaged:
            self.run("DELETE FROM blocks WHERE rowid = ?", number)
        return len(damaged)

    def sources(self, match: str) -> Sources:
        """Return all that the players' code read for the saved games of a match."""
        sources = Sources()
        for [read] in self.run("SELECT DISTINCT sources FROM blocks WHERE match = ?", match):
            sources.update(Sources(json.loads(read)) if read else Sources(unseen="unseen"))
        return sources

    def drop(self, match: str) -> None:
        self.run("DELETE FROM blocks WHERE match = ?", match)

    def kept_seed(self, bots: Collection[str]) -> int | None:
        """Return the last seed that was drawn here, or that was given for all of these bots.

        A seed that was given for others may well be one that a new bot could guess.
        """
        rows = self.run("SELECT seed, drawn, bots FROM seeds ORDER BY rowid DESC")
        kept = (seed for seed, drawn, met in rows if drawn or {*bots} <= {*json.loads(met)})
        try:
            return next(map(int, kept), None)
        except (TypeError, ValueError):
            raise self.damaged("its seed cannot be read") from None

    def keep_seed(self, seed: int, drawn: bool, bots: Collection[str]) -> None:
        self.run(
            "INSERT OR REPLACE INTO seeds VALUES (?, ?, ?)", str(seed), drawn, json.dumps(bots)
        )


def _checksum(row: Sequence[object], luck: bytes | None) -> str:
    return text_digest(tuple(row) if luck is None else (*row, luck))


def _arrays(scores: bytes, points: bytes, code: str | None) -> tuple[Array, Array]:
    return (
        np.frombuffer(scores, "u1").astype(np.int64).reshape(-1, 2, 2),
        np.frombuffer(points, "u1" if code else "<i8").reshape(-1, *TOTALS_SHAPE),
    )


def _is_possible(conditions: Conditions, first: int, stop: int, *stored: Any) -> bool:
    """Tell whether a block from before checksums has scores and totals that the rules allow."""
    try:
        scores, totals = _arrays(*stored)
        games = len(scores := scores.reshape(2 * (stop - first), 2))
        # int[games or 1, seat]: how far the totals are past the scores.
        gaps = totals[..., 0].sum(axis=(2, 3), dtype=np.int64)
        gaps -= scores.reshape(len(gaps), -1, 2).sum(axis=1)
    except (TypeError, ValueError):
        return False
    if conditions.ranks:
        return bool(scores.any(axis=1).all() and not gaps.any())
    has_winner = (scores == conditions.rules.target).sum(axis=1) == 1
    gaps_each = gaps * len(gaps) / games
    was_counted = (totals[..., 1] > 0) | (totals[..., 0] == 0)
    fits = (gaps_each >= -_MOST_UNCOUNTED) & (gaps_each <= _MOST_OVER)
    return bool(has_winner.all() and fits.all() and was_counted.all())


@cache
def code_version() -> str:
    """Return the release and a hash of the game and the players, which any edit changes."""
    digest, agents = hashlib.sha256(), Path(__file__).parents[2]
    for folder in (Path(engine.__file__).parents[1], agents / "players", agents / "solver"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{versions()['crib-env']}+{digest.hexdigest()[:8]}"
