import numpy as np
import pytest

from crib_agents import evaluate
from crib_agents.arena.stats.stopping import SequentialTest
from crib_env import Rules
from crib_env.errors import InputError


@pytest.mark.parametrize(("chance", "wrong"), [(0.5, "high"), (0.52, "low")])
def test_the_sequential_test_errs_5_times_in_100(chance, wrong):
    rng, tests = np.random.default_rng(1), [SequentialTest.parse(50, 52) for _ in range(2000)]
    for test in tests:
        while not test.add(rng.choice(3, 1024, p=[0.65 - chance, 0.7, chance - 0.35]) / 2):
            pass
    assert np.mean([test.verdict == wrong for test in tests]) == pytest.approx(0.05, abs=0.015)
    assert sum(test.between for test in tests) <= 2


def test_where_blocks_end_changes_no_verdict():
    samples = np.random.default_rng(0).binomial(2, 0.55, 3000) / 2
    whole, parts = SequentialTest(0.5, 0.52), SequentialTest(0.5, 0.52)
    assert whole.add(samples)
    assert any(map(parts.add, np.split(samples, 600)))
    assert parts.to_dict() == pytest.approx(whole.to_dict())


def test_a_few_wins_decide_nothing():
    test = SequentialTest(0.49, 0.51)
    assert not test.add(np.ones(8))
    assert test.add(np.ones(50))


@pytest.mark.parametrize(("low", "high"), [(49, 51), (45, 55), (49.9, 50.1)])
def test_players_who_split_every_pair_end_the_test(low, high):
    test = SequentialTest.parse(low, high)
    assert test.add(np.full(3000, 0.5))
    assert (test.between, test.verdict, test.stronger()) == (True, "undecided", None)


def test_a_rate_is_between_the_bounds_only_once_both_are_ruled_out():
    test, pairs = SequentialTest(0.49, 0.51), np.arange(1, 1000)
    assert test.add(np.full(1000, 0.5005)) and test.between
    against_the_nearer = 0.01 * (0.505 - 0.5005) * pairs * (pairs + 3) / 0.5
    assert test.pairs == pairs[against_the_nearer >= np.log(1000)][0]


def test_the_adjustment_shortens_a_test_and_a_match_to_a_precision():
    for rule in ({"sprt": (55, 55.3)}, {"precision": 0.8}):
        plain, adjusted = (
            evaluate("heuristic", "greedy", rules=Rules(15), adjust=adjust, workers=1, **rule)
            for adjust in (False, True)
        )
        assert adjusted.games < plain.games


def test_no_precision_is_believed_of_under_200_games():
    class Low:
        def discard(self, view):
            return view.hand[:2]

        def play(self, view):
            return view.legal[0]

    assert evaluate(Low(), "random", rules=Rules(5), adjust=False, precision=40).games == 256


@pytest.mark.parametrize("rule", [{"sprt": 50}, {"sprt_elo": "05"}, {"precision": "1"}])
def test_a_rule_of_the_wrong_type_is_named(rule):
    with pytest.raises(InputError, match=next(iter(rule))):
        evaluate("greedy", "random", **rule)
