import shutil
from collections import Counter
from itertools import pairwise

import pytest

from crib_agents import load_player
from crib_agents.coach.grades import graded_moves, is_choice
from crib_agents.players.levels import LEVELS
from crib_agents.players.loading import versioned
from crib_agents.table.opponents import LINE_UP, measured
from crib_env import Game
from helpers import DATA


@pytest.fixture(scope="module")
def expected():
    """By player, the grades and the cost to expect on the choices of a few games."""
    views, mover = [], load_player("heuristic")
    for game in map(Game, range(6)):
        while game.phase != "over":
            views.append(game.view(game.turn))
            game.step(mover.act(views[-1:])[0])
    views = list(filter(is_choice, views))
    graded = [{view.action(m.option.cards): m for m in graded_moves(view)} for view in views]
    sums = {name: Counter() for name in ("greedy", *LEVELS, "champion")}
    for name, total in sums.items():
        for moves, rates in zip(graded, load_player(name).probabilities(views), strict=True):
            assert rates[list(moves)].sum() == pytest.approx(1)
            for action, move in moves.items():
                total.update({move.grade: rates[action], "cost": rates[action] * move.cost})
    return sums


def test_each_level_gives_up_less_than_the_one_before(expected):
    assert all(a["cost"] > b["cost"] for a, b in pairwise(expected.values()))


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_slips_often_and_seldom_blunders(expected, name):
    grades = expected[name]
    assert grades["good"] + grades["inaccuracy"] > 0.2 * grades["best"]
    assert grades["blunder"] < 0.01 * grades["best"] < expected["greedy"]["blunder"]


def test_the_line_up_is_in_order_of_measured_strength_and_accuracy():
    rows = [measured()["players"][name] for name in LINE_UP]
    assert measured()["against"] == versioned("champion")
    for a, b in pairwise(rows):
        assert a["win_rate"] < b["win_interval"][1]  # Neighbours may be too close to tell apart.
        assert a["accuracy"]["overall"] < b["accuracy"]["overall"]


def test_a_run_that_has_a_levels_name_is_named_by_its_path(crib):
    shutil.copytree(DATA / "run-v1", "expert")
    assert load_player(" Expert").name == "expert"
    assert load_player("expert").sha256 is None
    assert load_player("./expert").sha256 == load_player(DATA / "run-v1").sha256
