from itertools import combinations

import numpy as np
import pytest

from crib_agents.arena.stats.ratings import expected_win_rate, fit_ratings


def test_400_elo_is_odds_of_ten_to_one():
    assert expected_win_rate(400) == pytest.approx(10 / 11)
    ratings = fit_ratings({(0, 1): np.repeat([2, 0], [100_000, 10_000])}, 2, anchor=1)
    assert ratings.elo == pytest.approx([400, 0], abs=0.01)


@pytest.mark.parametrize("shared", [0, 0.95])
def test_the_interval_of_every_gap_covers_it_however_much_the_deals_decide(shared):
    rng, elos, covered = np.random.default_rng(0), np.array([40, 0, -120, -300]), []
    pairings = list(combinations(range(4), 2))
    for _ in range(1000):
        cards, wins = rng.random((2, 300)), {}
        for a, b in pairings:
            luck = np.where(rng.random(cards.shape) < shared, cards, rng.random(cards.shape))
            wins[a, b] = (luck < 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))).sum(axis=0)
        ratings = fit_ratings(wins, 4, anchor=1)
        gaps = {(a, b): ratings.gap(a, b) for a, b in pairings}
        covered.append([gap.low <= elos[a] - elos[b] <= gap.high for (a, b), gap in gaps.items()])
    assert ratings.elo[1] == 0
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 6, abs=0.035)


def test_a_player_who_never_lost_has_a_finite_uncertain_rating():
    rating = fit_ratings({(1, 0): np.full(50, 2)}, 2, anchor=0).gap(1, 0)
    assert 0 < rating.low < 900 < rating.value < rating.high < 2000
    assert rating.plus_minus > 300
