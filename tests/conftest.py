import gc
import json
import os
import pickle
import random
import secrets
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from crib_agents.cli import main
from crib_agents.parallel.executor import Executor
from crib_agents.players import loading
from crib_agents.players.endgame.player import EndgamePlayer
from crib_agents.players.shipped import SHIPPED, coach, shipped_player

# The tests run on every core already, and torch's idle threads would spin.
os.environ["OMP_NUM_THREADS"] = "1"

STARTUP = str(Path(__file__).with_name("startup"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These begin first, or one process would be left with a long file while the other is idle.
SLOW_FILES = "browser cluster model kills reuse own_code routes explanations sweep full_deck value"


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(SLOW_FILES.split())}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def pytest_collection_finish():
    """All that is imported by now stays, so no search for garbage need go through it."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if reasons := [each.longrepr[2] for each in skipped if "table/test_browser" in each.nodeid]:
        terminalreporter.section("The page was NOT tested", yellow=True, bold=True)
        reason = reasons[0].removeprefix("Skipped: ")
        terminalreporter.line(f"{len(reasons)} browser tests were skipped. {reason}")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        return self.err


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CRIB_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def same_secrets(monkeypatch):
    """The table and the arena draw secret seeds. With new cards each time, a test is flaky."""
    chance = random.Random(0)
    monkeypatch.setattr(secrets, "randbits", chance.getrandbits)
    monkeypatch.setattr(secrets, "randbelow", chance.randrange)


@pytest.fixture(scope="session", autouse=True)
def remembered_advice():
    """Many tests review the same few games, and the coach's full search is most of their time."""

    def remember(player, views, least_weight=0.0, parts=3):
        if least_weight or len(views) > 1 or player is not coach():
            return search(player, views, least_weight, parts)
        if (key := (views.tobytes(), parts)) not in known:
            known[key] = search(player, views, least_weight, parts)
        return known[key].copy()

    search, known = EndgamePlayer.play_values, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(EndgamePlayer, "play_values", remember)
        yield


@pytest.fixture
def crown(monkeypatch):
    """Makes `champion` mean a version, as a new release would."""

    def patch(version):
        monkeypatch.setitem(SHIPPED, "champion", SHIPPED[version])
        monkeypatch.setitem(loading._NEWEST, "champion", version)
        shipped_player.cache_clear()

    yield patch
    shipped_player.cache_clear()


@pytest.fixture
def in_this_process(monkeypatch):
    """Trains a sweep's runs here. A worker's process would take seconds to import torch."""

    def map_here(executor, work, items, local, *more, **named):
        if local != "processes" or executor.remote:
            return real(executor, work, items, local, *more, **named)
        return (work(pickle.loads(pickle.dumps(each))) for each in items)

    real = Executor.map
    monkeypatch.setattr(Executor, "map", map_here)


@pytest.fixture
def crib(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as end:
            main([str(word) for word in words])
        return Ran(end.value.code, *capsys.readouterr())

    return run
