import numpy as np
import pytest

from crib_agents import Policy, compare, evaluate
from crib_agents.arena.compare import paired_difference
from crib_env import Rules
from helpers import DATA, first_legal


def test_a_comparison_is_of_the_matches_that_evaluate_plays():
    a, b, rules = Policy(first_legal), DATA / "run-v1", Rules(15)
    result = compare(a, b, against="greedy", games=199, seed=2, rules=rules)
    alone = [evaluate(each, "greedy", 200, 2, rules) for each in (a, b)]
    assert (result.games, list(result.matches.values())) == (200, alone)
    assert result.difference == pytest.approx(alone[0].win_rate - alone[1].win_rate)
    assert 0 < result.adjusted_plus_minus < result.plus_minus
    assert "first_legal&#39;s win rate less" in result._repr_html_()


def test_the_same_deals_narrow_the_interval():
    result = compare("heuristic", "heuristic", "greedy", 2000)
    assert result.difference == 0 < result.plus_minus < result.matches["a"].plus_minus / 10


@pytest.mark.parametrize("pairs", [10, 300])
def test_the_interval_of_a_difference_covers_it(pairs):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        cards = rng.random((pairs, 2, 1))
        own = np.where(rng.random((pairs, 2, 2)) < 0.5, cards, rng.random((pairs, 2, 2)))
        rates, luck = (own < [0.6, 0.5]).mean(axis=1), (0.5 - own).mean(axis=1)
        a, b = np.stack([rates, luck], axis=2).swapaxes(0, 1)
        plain, adjusted = paired_difference(a, b)
        covered.append([each.low <= 0.1 <= each.high for each in (plain, adjusted)])
        assert pairs < 30 or adjusted.plus_minus < 0.8 * plain.plus_minus
    assert all(0.93 <= share <= (0.99 if pairs < 30 else 0.97) for share in np.mean(covered, 0))
