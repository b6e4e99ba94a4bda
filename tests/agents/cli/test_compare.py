import json

from crib_agents import compare


def test_compare_prints_the_difference(crib):
    words = "compare", "heuristic", "random", "--against", "greedy", "--games", 200, "--seed", 3
    result = compare("heuristic", "random", "greedy", 200, 3)
    assert crib(*words, "--json").json == json.loads(json.dumps(result.to_dict()))
    figures = f"{100 * result.difference:+.2f} ± {100 * result.plus_minus:.2f} percentage points"
    assert f"heuristic's win rate less random's, against greedy: {figures}" in crib(*words).out


def test_compare_names_a_mistake(crib):
    assert 'mean "greedy"' in crib("compare", "random", "random", "--against", "gredy").refusal
    assert "at least 4" in crib("compare", "random", "random", "--games", 1).refusal
