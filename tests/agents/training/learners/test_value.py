import pytest

from crib_agents import evaluate, train

MATCHES = {"validations": 1, "validation_games": 4, "evaluation_games": 4}
SMALL = {"deals": 512, "batch_size": 256, "pegging_layers": [32, 32], "discard_layers": [16, 16]}


def win_rate_after(steps, **settings):
    value = SMALL | settings | {"search": False}
    sizes = {"steps": steps, "round_steps": min(steps, 4096)}
    run = train("selfplay", MATCHES | sizes | {"value": value})
    return evaluate(run, "heuristic", 4000, adjust=False).win_rate


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_the_value_learner_learns(crib, optimizer):
    """With no learning rate to speak of, as many steps gain 0.002."""
    assert win_rate_after(20_480, optimizer=optimizer) > win_rate_after(512) + 0.02
