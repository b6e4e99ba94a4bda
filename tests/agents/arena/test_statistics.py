"""Intervals and tests keep the error rates that they promise."""

import numpy as np
import pytest

from crib_agents import evaluate
from crib_agents.arena.ratings import fit_ratings
from crib_agents.arena.stopping import SequentialTest
from crib_env import Rules


def test_the_adjusted_interval_covers_the_true_rate():
    rules = Rules(31)
    truth = evaluate("heuristic", "greedy", 400_000, seed=1000, rules=rules).win_rate
    results = [
        evaluate("heuristic", "greedy", 100, seed, rules, adjust=True) for seed in range(400)
    ]
    rates, errors = np.array([(r.adjusted_win_rate, r.adjusted_plus_minus) for r in results]).T
    assert 0.92 <= np.mean(abs(rates - truth) <= errors) <= 0.98
    assert rates.mean() == pytest.approx(truth, abs=0.003)
    assert errors.mean() < 0.75 * np.mean([result.plus_minus for result in results])


def test_luck_has_mean_zero_for_players_that_are_nothing_like_the_heuristic():
    for opponent in ("heuristic", "greedy"):
        result = evaluate("random", opponent, 30_000, rules=Rules(15, True), adjust=True)
        assert result.adjusted_win_rate == pytest.approx(result.win_rate, abs=0.004)


def test_only_a_match_between_baselines_is_left_unadjusted(crib):
    def adjusted(*words):
        return crib("eval", *words, "--games", 4, "--json").json["adjusted_win_rate"] is not None

    assert (adjusted("greedy", "random"), adjusted("greedy", "random", "--adjust")) == (False, True)
    assert (adjusted("champion", "random"), adjusted("champion", "random", "--no-adjust")) == (
        True,
        False,
    )


def paired_wins(rng, chance, luck):
    """Two games in which the same cards help one side and then the other."""
    return (luck < chance).astype(int) + (
        np.where(rng.random(luck.shape) < 0.6, 1 - luck, rng.random(luck.shape)) < chance
    )


def test_elo_intervals_cover_known_strengths():
    rng, elos, covered = np.random.default_rng(0), np.array([0, 40, -120, -300]), []
    for _ in range(400):
        luck = rng.random(500)
        wins = {
            (a, b): paired_wins(rng, 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400)), luck)
            for a in range(4)
            for b in range(a)
        }
        ratings = fit_ratings(wins, 4, anchor=0)
        covered.append(
            [low <= elo <= high for elo, (_, low, high) in zip(elos, ratings, strict=True)]
        )
    assert ratings[0] == (0, 0, 0)
    assert all(0.92 <= share <= 0.98 for share in np.mean(covered, axis=0)[1:])


def test_a_player_who_never_lost_has_a_finite_uncertain_rating():
    _, rating = fit_ratings({(1, 0): np.full(50, 2)}, 2, anchor=0)
    assert 0 < rating.low < 900 < rating.value < rating.high < 2000


@pytest.mark.parametrize(("chance", "wrong"), [(0.5, "high"), (0.52, "low")])
def test_the_sequential_test_errs_5_times_in_100(chance, wrong):
    rng, errors = np.random.default_rng(1), 0
    for _ in range(2000):
        test = SequentialTest.parse(50, 52)
        while not test.add(paired_wins(rng, chance, rng.random(1024)) / 2):
            pass
        errors += test.verdict == wrong
    assert errors / 2000 == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("heuristic greedy --sprt 50 52", "heuristic is stronger"),
        ("greedy heuristic --sprt 0.49 0.51", "heuristic is stronger"),
        ("greedy heuristic --sprt 50 52", "After"),
        ("greedy greedy --sprt 49.9 50.1 --games 100", "The test cannot tell"),
    ],
)
def test_a_sequential_test_says_who_is_stronger(crib, words, said):
    assert crib("eval", *words.split()).out.startswith(said)


def test_a_match_stops_at_the_precision_asked_for(crib):
    result = crib("eval", "heuristic", "greedy", "--precision", 0.5, "--json").json
    assert 0.0045 < result["plus_minus"] <= 0.005
    assert "win rates in percent" in crib("eval", "greedy", "random", "--sprt", 0, 5).refusal
    assert "above 0" in crib("eval", "greedy", "random", "--precision", 0).refusal


def test_players_who_have_not_yet_differed_are_not_reported_as_equal():
    assert evaluate("heuristic", "heuristic", 200, adjust=True).adjusted_plus_minus > 0.005
