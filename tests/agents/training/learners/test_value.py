import pytest


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_the_value_learner_learns(crib, optimizer):
    settings = "steps=40960", "value.deals=512", "value.batch_size=256", "round_steps=4096"
    settings += (f"value.optimizer={optimizer}",)
    matches = "validations=1", "validation_games=4000", "evaluation_games=4", "value.search=false"
    first, last = crib("train", "selfplay", *settings, *matches, "--json").json["curve"]
    assert last["win_rate/heuristic"] > first["win_rate/heuristic"] + 0.02
