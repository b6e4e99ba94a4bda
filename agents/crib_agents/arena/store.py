"""The blocks of games that a tournament has played, by who played them."""

from pathlib import Path

import numpy as np

from crib_agents.arena.block import Block
from crib_agents.support.database import Database
from crib_env.engine.rows import TOTALS_SHAPE

STORE_NAME = "games.sqlite"
_VERSION_1 = """
CREATE TABLE blocks (
    match TEXT, first INTEGER, stop INTEGER, scores BLOB NOT NULL, points BLOB NOT NULL,
    PRIMARY KEY (match, first, stop)
)
"""
_MIGRATIONS = [[_VERSION_1]]


class Store(Database):
    """A match is a key that holds both players' identities, the seed and the rules."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / STORE_NAME, _MIGRATIONS)

    def spans(self, match: str) -> set[range]:
        rows = self.run("SELECT first, stop FROM blocks WHERE match = ?", match)
        return {range(*row) for row in rows}

    def add(self, match: str, block: Block) -> None:
        arrays = block.scores.astype("u1").tobytes(), block.points.astype("<i8").tobytes()
        span = block.numbers.start, block.numbers.stop
        self.run("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", match, *span, *arrays)

    def get(self, match: str, span: range) -> Block:
        query = "SELECT scores, points FROM blocks WHERE match = ? AND first = ? AND stop = ?"
        [(scores, points)] = self.run(query, match, span.start, span.stop)
        return Block(
            span,
            np.frombuffer(scores, "u1").astype(np.int64).reshape(-1, 2, 2),
            np.frombuffer(points, "<i8").reshape(TOTALS_SHAPE),
        )
