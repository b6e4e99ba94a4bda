"""Exact responses on the full deck, with small samples."""

from functools import cache
from pathlib import Path

import pytest

from crib_agents import evaluate
from crib_agents.best_response import exploitability, score_card, whole_game
from crib_agents.solver.build import build_tree
from crib_env import Rules
from helpers import BRIEF


@pytest.fixture(scope="module", autouse=True)
def one_tree():
    """It takes seconds to build."""
    with pytest.MonkeyPatch.context() as patch:
        build_once = cache(build_tree)
        for module in (exploitability, whole_game):
            patch.setattr(module, "build_tree", build_once)
        yield
    build_once.cache_clear()


def test_a_score_card_has_its_matches_and_a_response_that_the_engine_confirms(crib, monkeypatch):
    small = score_card.BenchmarkProtocol("small", {"greedy": 200}, 300, 5)
    monkeypatch.setattr(score_card, "PROTOCOL", small)
    card = crib("benchmark", "heuristic", "--json", "--report", "card.html").json
    match = crib("eval", "heuristic", "greedy", "--games", 200, "--seed", 5, "--json").json
    assert (card["protocol"], card["matches"], "numba" in card["versions"]) == (
        "small",
        {"greedy": match},
        True,
    )
    found = card["exploitability"]
    assert found["lower_bound"] and 0.1 < found["realised"] < 0.55
    assert found["exploitability"] == pytest.approx(found["realised"], abs=0.12)
    assert "is at least" in Path("card.html").read_text(encoding="utf-8")


def test_the_best_of_three_responses_plays_the_closing_match_on_other_deals(crib):
    words = *BRIEF, "steps=128", "rollouts.games=128", "rollouts.start=null"
    found = crib(
        "exploit",
        "heuristic",
        *words,
        "--hands",
        100,
        "--games",
        80,
        "--target",
        61,
        "--out",
        "x",
        "--json",
    ).json
    trials = found["trials"]
    assert found["method"] == max(trials, key=lambda method: trials[method]["win_rate"])
    names = {method: trial["a"] for method, trial in trials.items()}
    assert names == {
        "learned": "x",
        "endgame": "x/endgame",
        "exact": "x/exact-response.safetensors",
    }
    assert found["response"] == found["a"] == names[found["method"]]
    again = evaluate(found["response"], "heuristic", 80, rules=Rules(61), adjust=False)
    assert found["mean_margin"] == again.mean_margin
    tried = evaluate(found["response"], "heuristic", 20, rules=Rules(61), adjust=False)
    assert trials[found["method"]]["mean_margin"] != tried.mean_margin
