"""The blocks of games that a tournament has played, by who played them."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crib_agents.arena.block import Block
from crib_agents.support.database import Database
from crib_agents.support.files import versions
from crib_env import engine
from crib_env.engine.rows import TOTALS_SHAPE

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
_MIGRATIONS = [[_VERSION_1], [_VERSION_2]]


class StoredPairs(NamedTuple):
    """Pairs that can be read from one stored block."""

    numbers: range
    block: range
    code: str | None  # The `code_version` that played them.


class Store(Database):
    """A match is a key that holds both players' identities, the seed and the rules."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / STORE_NAME, _MIGRATIONS)

    def find(self, match: str, pairs: int) -> tuple[list[StoredPairs], list[range]]:
        """Of the first `pairs`: those that are saved, each once and in order, and the rest."""
        query = "SELECT first, stop, code FROM blocks WHERE match = ? ORDER BY first, stop DESC"
        saved, missing, at = [], [], 0
        for first, stop, code in self.run(query, match):
            block, numbers = range(first, stop), range(max(first, at), min(stop, pairs))
            if numbers and (code or numbers == block):
                missing.append(range(at, numbers.start))
                saved.append(StoredPairs(numbers, block, code))
                at = numbers.stop
        return saved, list(filter(None, [*missing, range(at, pairs)]))

    def add(self, match: str, block: Block) -> None:
        arrays = block.scores.astype("u1").tobytes(), block.points.astype("u1").tobytes()
        row = match, block.numbers.start, block.numbers.stop, *arrays, code_version()
        self.run("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)", *row)

    def get(self, match: str, saved: StoredPairs) -> Block:
        query = "SELECT scores, points FROM blocks WHERE match = ? AND first = ? AND stop = ?"
        [(scores, points)] = self.run(query, match, saved.block.start, saved.block.stop)
        first, stop = (end - saved.block.start for end in (saved.numbers.start, saved.numbers.stop))
        scores = np.frombuffer(scores, "u1").astype(np.int64).reshape(-1, 2, 2)
        points = np.frombuffer(points, "u1" if saved.code else "<i8").reshape(-1, *TOTALS_SHAPE)
        return Block(saved.numbers, scores[first:stop], points[2 * first : 2 * stop])


@cache
def code_version() -> str:
    """The release, and a hash of the game and the players, which an edited checkout changes."""
    digest = hashlib.sha256()
    for folder in (Path(engine.__file__).parents[1], Path(__file__).parents[1] / "players"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{versions()['crib-env']}+{digest.hexdigest()[:8]}"
