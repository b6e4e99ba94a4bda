"""Intervals keep the error rates that they promise."""

import numpy as np
import pytest

from crib_agents import evaluate, load_player
from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.stats.intervals import Tally
from crib_env import Rules
from helpers import play_block

SPLIT = [[121, 100], [100, 121]]


def tally_of(scores):
    tally = Tally(Rules())
    tally.add(Block(range(len(scores)), np.array(scores), np.zeros((1, 2, 2, 3, 2), np.int64)))
    return tally


def test_statistics_are_taken_over_pairs():
    tally = tally_of([[[121, 60], [121, 91]], [[121, 90], [100, 121]], [[60, 121], [120, 121]]])
    names = ("win_rate", "skunk_rate", "double_skunk_rate", "skunked_rate", "double_skunked_rate")
    assert [6 * tally.rate(name).value for name in names] == pytest.approx([3, 2, 1, 1, 1])
    assert [tally.rate("win_rate", seat).value for seat in (0, 1)] == pytest.approx([2 / 3, 1 / 3])
    assert tally.margin().value == pytest.approx((61 + 30 + 31 - 21 - 61 - 1) / 6)


def test_a_rates_interval_is_that_of_its_pairs_with_one_won_and_one_lost_added():
    shares = [1] * 30 + [0.5] * 20 + [1, 0]
    error = 1.96 * np.std(shares, ddof=1) / 52**0.5
    rate = tally_of([[[121, 100]] * 2] * 30 + [SPLIT] * 20).rate("win_rate")
    assert rate == pytest.approx((0.8, np.mean(shares) - error, np.mean(shares) + error))


def test_what_was_never_seen_is_not_reported_as_certain():
    tally = tally_of([SPLIT] * 500)
    never = tally.rate("skunk_rate")
    assert never.value == never.low == 0
    assert 0.003 < never.high < 0.01
    assert tally.margin().low < 0 < tally.margin().high


def test_intervals_cover_the_true_rate_95_times_in_100():
    intervals = [evaluate("random", "random", 300, seed).intervals for seed in range(400)]
    covered = np.mean([low <= 0.5 <= high for low, high in (i["win_rate"] for i in intervals)])
    assert 0.92 <= covered <= 0.98


@pytest.mark.parametrize(
    ("names", "games"), [("heuristic greedy", 10), ("greedy random", 20), ("random random", 40)]
)
def test_the_margins_interval_covers_it_in_short_matches(names, games):
    players = tuple(map(load_player, names.split()))
    scores = play_block(players, Conditions(), range(1000 * games)).scores
    truth = tally_of(scores).margin().value
    margins = [tally_of(part).margin() for part in np.split(scores, 2000)]
    assert 0.935 <= np.mean([low <= truth <= high for _, low, high in margins]) <= 0.97


@pytest.mark.parametrize("games", [4, 200])
@pytest.mark.parametrize("names", ["greedy greedy", "heuristic random", "random heuristic"])
def test_plus_minus_is_half_of_an_interval_that_stays_in_range(names, games):
    result = evaluate(*names.split(), games, adjust=True)
    for rate, error, (low, high) in (
        (result.win_rate, result.plus_minus, result.intervals["win_rate"]),
        (result.adjusted_win_rate, result.adjusted_plus_minus, result.adjusted_interval),
    ):
        assert 0 <= low <= rate <= high <= 1
        assert 0 < error == pytest.approx((high - low) / 2)
    assert result.adjusted_plus_minus <= result.plus_minus
    assert (
        -121 <= min(result.intervals["mean_margin"]) < max(result.intervals["mean_margin"]) <= 121
    )
