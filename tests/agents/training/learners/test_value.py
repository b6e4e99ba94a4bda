import pytest

from crib_agents import evaluate, train


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_the_value_learner_learns(crib, optimizer):
    value = {"deals": 512, "batch_size": 256, "optimizer": optimizer, "search": False}
    value |= {"pegging_layers": [32, 32], "discard_layers": [16, 16]}
    matches = {"validations": 1, "validation_games": 4, "evaluation_games": 4}
    run = train("selfplay", {"steps": 40_960, "round_steps": 4096, "value": value} | matches)
    first, last = (
        evaluate(path, "heuristic", 6000, adjust=False).win_rate
        for path in sorted(run.path.glob("checkpoints/step-*"))
    )
    assert last > first + 0.02
