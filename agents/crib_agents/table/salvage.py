"""Sets a damaged table.sqlite aside, and makes a new one from all the rows that can be read."""

import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents.support.database import Database
from crib_agents.support.files import write_whole
from crib_agents.table.schema import MIGRATIONS
from crib_agents.table.sqlite_pages import Value, rows_in, user_version
from crib_env.errors import check_version

Rows = dict[str, list[list[Value]]]  # By the name of their table.


def salvage(path: Path) -> str | None:
    """Replace the file if it is damaged, and return what the person should be told."""
    if not _is_damaged(path):
        return None
    content = path.read_bytes()
    rows = _by_table(content)
    version = user_version(content) or _version_of(rows["games"])
    check_version(path, version, len(MIGRATIONS))
    names = (path.with_name(f"table.damaged-{number}.sqlite") for number in count(1))
    write_whole(copy := next(name for name in names if not name.exists()), content)
    with TemporaryDirectory() as folder:
        fresh = Database(Path(folder, path.name), MIGRATIONS[:version])
        _fill(fresh.path, rows)
        [(games,)] = fresh.run("SELECT count(*) FROM games")
        write_whole(path, fresh.path.read_bytes())
    kept = {0: "No game", 1: "One game"}.get(games, f"{games} games")
    return (
        f"The file of your games was damaged. {kept} could be read, and all that could is kept. "
        f"The damaged file is set aside whole, as {copy}."
    )


def _is_damaged(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",))
    except UnicodeDecodeError:
        return True
    except sqlite3.Error as error:
        return type(error) is sqlite3.DatabaseError  # Its subclasses are for other faults.


def _by_table(content: bytes) -> Rows:
    """Sort the rows by their shapes, since a page does not say which table it belongs to."""
    games, hints, puzzles = [], [], []
    for rowid, values in rows_in(content):
        match values:
            case [None, str(), int(), str() | bytes(), *_]:
                games.append([rowid, *values[1:]])
            case [int(), int()]:
                hints.append(values)
            case [None, int(), int(), *_]:
                puzzles.append([rowid, *values[1:]])
    # A page that is no longer used may hold an earlier step of a game, which the later replaces.
    games.sort(key=lambda game: int(game[2] or 0))
    # A lost game's number may be given again, and the new game must not inherit from it.
    numbers = {game[0] for game in games}
    return {
        "games": games,
        "hints": [hint for hint in hints if hint[0] in numbers],
        "puzzles": [puzzle for puzzle in puzzles if puzzle[1] in numbers],
    }


def _version_of(games: list[list[Value]]) -> int:
    """Tell a file's version from its games, by their columns and by a key of versions 2 and 3."""
    columns = max(map(len, games), default=0)
    has_key = any('"scoring_told"' in str(game[3]) for game in games)
    return {5: 2 if has_key else 1, 9: 3 if has_key else 4}.get(columns, len(MIGRATIONS))


def _fill(path: Path, rows: Rows) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        for table, found in rows.items():
            columns = [name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")]
            for row in found:
                names, marks = ", ".join(columns[: len(row)]), ", ".join("?" * len(row))
                with suppress(sqlite3.Error):  # It only looked like a row of this table.
                    connection.execute(f"REPLACE INTO {table} ({names}) VALUES ({marks})", row)
