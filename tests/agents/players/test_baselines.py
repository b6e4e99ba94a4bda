import pytest

from crib_agents import evaluate


@pytest.mark.parametrize(
    ("a", "b", "margin"), [("heuristic", "greedy", 15050), ("greedy", "random", 76465)]
)
def test_the_baselines_are_frozen(a, b, margin):
    assert round(2000 * evaluate(a, b, 2000).mean_margin) == margin
