"""An SQLite file with a schema version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from crib_agents.support.files import make_folder
from crib_env.errors import InputError, check_version


class Database:
    """Each statement is a transaction on a connection of its own, so any thread may call."""

    def __init__(self, path: Path, version: int, schema: str) -> None:
        self.path = path
        make_folder(path.parent)
        with self._transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.execute(schema)
                connection.execute(f"PRAGMA user_version = {version}")
            check_version(path, connection.execute("PRAGMA user_version").fetchone()[0], version)

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                yield connection
        except sqlite3.Error as error:
            raise InputError(f"Cannot use {self.path}: {error}.") from None
