"""A table.sqlite with a page of zeros."""

import shutil
from pathlib import Path

import pytest

from crib_agents.table.history import History
from helpers import DATA
from stored_games import store_game
from table_client import Table

PAGE = 4096


def zeroed(content, page, folder):
    folder.mkdir()
    damaged = content[: page * PAGE] + bytes(PAGE) + content[(page + 1) * PAGE :]
    (folder / "table.sqlite").write_bytes(damaged)
    return damaged


def games_in(history):
    return {entry.number: entry.saved for entry in history.entries()}


def test_whichever_page_is_zeroed_only_its_own_games_are_lost(crib):
    store_game(seed=5, target=61, hints=[1])
    history = History(Path("home"))
    for number in range(2, 13):
        query = """
        INSERT INTO games (opponent, step, saved, summary, taken_up)
        SELECT opponent, step, json_set(saved, '$.salt', ?), summary, ? FROM games WHERE id = 1
        """
        history.run(query, f"salt of {number}.", number)
    content, games, losses = history.path.read_bytes(), games_in(history), []
    for page in range(len(content) // PAGE):
        damaged = zeroed(content, page, folder := Path(f"page-{page}"))
        repaired = History(folder)
        readable = {n: saved for n, saved in games.items() if saved.salt.encode() in damaged}
        assert games_in(repaired) == readable
        assert (folder / "table.damaged-1.sqlite").read_bytes() == damaged
        assert "table.damaged-1.sqlite" in repaired.repair
        assert History(folder).repair is None
        losses.append(len(games) - len(readable))
    assert losses[:2] == [0, 0] < losses[2:]  # The first two only lead to the others.


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_a_file_of_any_version_outlives_its_first_page_and_the_person_is_told(crib, version):
    shutil.copytree(DATA / f"home-v{version}", "sound")
    zeroed(Path("sound/table.sqlite").read_bytes(), 0, Path("home"))
    table, sound = Table(), History(Path("sound"))
    [news] = table.read("table")["news"]
    assert "set aside whole" in news
    assert games_in(table.session.history) == games_in(sound) != {}
    for query in ("SELECT * FROM hints", "SELECT * FROM puzzles"):
        assert table.session.history.run(query) == sound.run(query)
