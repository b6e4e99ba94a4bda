"""An SQLite file that is brought up to date when it is opened."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from crib_agents.support.files import make_folder
from crib_env.errors import InputError, check_version


class Database:
    """An SQLite file that any thread may use.

    Each statement is a transaction on a connection of its own.

    `migrations[n]` is the statements that take version n to version n + 1, and a new file is
    version 0. A released step is never edited. The steps are taken together or not at all.
    """

    oldest_sqlite = 3, 8  # The oldest that can run a subclass's statements.

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]]) -> None:
        if sqlite3.sqlite_version_info < self.oldest_sqlite:
            needed = ".".join(map(str, self.oldest_sqlite))
            raise InputError(
                f"{path.name} needs SQLite {needed} or newer, and this Python has "
                f"{sqlite3.sqlite_version}. Use a Python that was built with a newer one."
            )
        self.path = path
        make_folder(path.parent)
        with self._transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")
            [found] = connection.execute("PRAGMA user_version").fetchone()
            if found or connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                check_version(path, found, len(migrations))
            for version, statements in enumerate(migrations[found:], found + 1):
                for statement in statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {version}")

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(statement, values).fetchall()

    def damaged(self, reason: str) -> InputError:
        return InputError(
            f"Cannot use {self.path}: {reason}. It is damaged, so move it away to start a new one."
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                yield connection
        except UnicodeDecodeError:
            raise self.damaged("its text cannot be read") from None
        except sqlite3.Error as error:
            if type(error) is sqlite3.DatabaseError:  # Its subclasses are for other faults.
                raise self.damaged(str(error)) from None
            raise InputError(f"Cannot use {self.path}: {error}.") from None
