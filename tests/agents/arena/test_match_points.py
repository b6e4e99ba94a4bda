"""A scoring reaches the players by every road, and the results count its points."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import crib_env
from crib_agents import InputError, Policy, compare, evaluate, tournament
from crib_agents.players.external.protocol import read_request
from crib_agents.players.external.request import write_request
from crib_env import Game, Rules
from crib_env.record_text import read_record
from helpers import SCORING_SPY, first_legal

WORTH = {"games": (1, 1, 1), "acc": (2, 3, 3), "casual": (1, 2, 3)}


def net_by_pair(path, scoring):
    rows = csv.DictReader(Path(path).read_text().splitlines())
    net = [WORTH[scoring][int(row["skunks"])] * (1 if row["winner"] == "a" else -1) for row in rows]
    return np.reshape(net, (-1, 2)).mean(axis=1)


def plus_minus(pairs):
    return 1.96 * pairs.std(ddof=1) / len(pairs) ** 0.5


@pytest.mark.parametrize("scoring", WORTH)
def test_net_match_points_are_those_of_the_games_and_the_sample_is_the_pair(crib, scoring):
    words = "eval", "greedy", "heuristic", "--games", 4000, "--scoring", scoring.upper()
    result = crib(*words, "--csv", "games.csv", "--json").json
    pairs = net_by_pair("games.csv", scoring)
    net, error = result["net_match_points"], result["match_points_plus_minus"]
    assert net == pytest.approx(pairs.mean())
    assert error == pytest.approx(plus_minus(pairs), rel=0.01)
    assert result["intervals"]["net_match_points"] == pytest.approx([net - error, net + error])
    assert result["rules"]["scoring"] == scoring
    assert f"Net match points for A: {net:+.3f} a game" in crib(*words).out


def test_match_points_that_have_not_varied_are_not_certain():
    result = evaluate(*[Policy(first_legal)] * 2, 20, rules=Rules(scoring="acc"))
    assert result.net_match_points == 0 < result.match_points_plus_minus


def test_a_comparison_takes_match_points_pair_by_pair(tmp_path):
    rules, players = Rules(scoring="casual"), ("heuristic", "greedy")
    for name in players:
        evaluate(name, "random", 3000, rules=rules, csv=tmp_path / name)
    gaps = np.subtract(*(net_by_pair(tmp_path / name, "casual") for name in players))
    both = compare(*players, "random", 3000, rules=rules)
    assert both.match_points_difference == pytest.approx(gaps.mean())
    assert both.match_points_plus_minus == pytest.approx(plus_minus(gaps), rel=0.01)
    assert f"In net match points a game: {gaps.mean():+.3f}" in repr(both)


def test_a_tournament_reuses_only_the_games_of_its_own_scoring(tmp_path):
    for scoring, reused in ((None, 0), ("games", 0), ("acc", 0), (None, 20), ("acc", 20)):
        event = tournament(["greedy"], 20, rules=Rules(scoring=scoring), out=tmp_path)
        assert event.reused == reused
        assert ("Net match points" in repr(event)) == bool(scoring)
        assert ("net_match_points" in (tmp_path / "matches.csv").read_text()) == bool(scoring)


@pytest.mark.parametrize(
    "command", ["eval", "compare", "tournament", "collect --overwrite --out c.npz"]
)
def test_a_command_tells_the_players_its_scoring_and_has_none_unasked(crib, command):
    Path("spy.py").write_text(SCORING_SPY)
    words = *command.split(), "py:spy.py:Spy", "greedy", "--games", 4, "--target", 31
    figures = json.dumps(crib(*words, "--json").json)
    values = re.findall(r'"(?:scoring|net_match_points|match_points_\w+)": (.{4})', figures)
    assert set(values) == (set() if command.startswith("collect") else {"null"})
    assert not re.search("scor(ing|ed)|net match", crib(*words).out, re.IGNORECASE)
    assert set(Path("told").read_text().split()) == {"None"}
    Path("told").unlink()
    assert crib(*words, "--scoring", "acc").status == 0
    assert set(Path("told").read_text().split()) == {"acc"}
    assert "'games', 'acc' or 'casual'" in crib(*words, "--scoring", "abc").refusal


@pytest.mark.parametrize(
    "words", ["eval greedy random", "compare greedy random", "tournament greedy"]
)
def test_the_pegging_game_refuses_a_scoring(crib, words):
    assert "no scoring" in crib(*words.split(), "--ranks", "456", "--scoring", "acc").refusal


def test_an_environment_shows_the_scoring_and_pays_by_it():
    env = crib_env.vector_env(64, rules=Rules(scoring="acc"), reward="match")
    step, paid = env.reset(seed=0), set()
    for _ in range(150):
        assert {view.scoring for view in env.views()} == {"acc"}
        step = env.step(step.action_mask.argmax(1))
        paid |= set(np.abs(step.rewards).ravel().tolist())
    assert paid == {0, 2, 3}
    with pytest.raises(InputError, match="no scoring"):
        crib_env.vector_env(1, rules=Rules(scoring="acc"), episode="pegging")


@pytest.mark.parametrize("scoring", [None, "acc"])
def test_a_request_and_a_record_hold_the_scoring(tmp_path, scoring):
    rules = Rules(31, scoring=scoring)
    view = Game(seed=0, rules=rules, dealer=1).view(0)
    assert json.loads(line := write_request(view))["scoring"] == scoring
    assert read_request(line.encode()) == view
    evaluate("greedy", "random", 4, rules=rules, records=tmp_path)
    text = (tmp_path / "game-000000-a.txt").read_text()
    assert ("\nscoring:" in text) == bool(scoring)
    assert read_record(text).rules == rules


def test_a_request_with_an_unknown_scoring_is_refused():
    request = json.loads(write_request(Game(seed=0, dealer=1).view(0))) | {"scoring": "abc"}
    with pytest.raises(InputError, match="scoring"):
        read_request(json.dumps(request).encode())
