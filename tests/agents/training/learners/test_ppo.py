"""PPO with a researcher's own parts, and from a start."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crib_agents import InputError, collect, evaluate, export, load_player, train
from crib_agents.players.model_file import read_model
from helpers import DATA, OWN_PARTS, TINY_PPO, positions

pytestmark = pytest.mark.usefixtures("crib")

VIEWS = [game.view(game.turn) for game in positions(0)]
OWN = {"observation": "py:parts.py:small", "reward": "py:parts.py:lead", "episode": "deal"}
NETWORK = {"ppo.network": "py:parts.py:Net", "ppo.policy_layers": [8]}
STILL = {"ppo.learning_rate": 1e-12}


@pytest.fixture(autouse=True)
def parts(crib):
    Path("parts.py").write_text(OWN_PARTS)


def logged(run, tag):
    return [
        each.value for each in EventAccumulator(str(run.path / "tensorboard")).Reload().Scalars(tag)
    ]


def sampling(player):
    return load_player(f"{Path(player)}:sample").probabilities(VIEWS)


@pytest.mark.parametrize(
    "own", [OWN, NETWORK, OWN | NETWORK], ids=["observation", "network", "all"]
)
def test_a_run_with_own_parts_plays_goes_on_and_is_exported(own):
    run = train("smoke", TINY_PPO | own)
    recorded = run.result["evaluation"]["greedy"]["mean_margin"]
    assert evaluate(run, "greedy", 20).mean_margin == recorded
    again = train("smoke", TINY_PPO | own | STILL | {"ppo.start": run, "seed": 1})
    assert sampling(again) == pytest.approx(sampling(run), abs=1e-5)
    if own is not NETWORK:
        export(run, "mine.onnx")
        assert load_player("py:mine.onnx:sample").probabilities(VIEWS) == pytest.approx(
            sampling(run), abs=1e-5
        )


def test_an_own_reward_is_what_the_learner_earns():
    run = train("smoke", TINY_PPO | {"reward": "py:parts.py:cards_laid", "episode": "deal"})
    assert logged(run, "train/mean_return") == [4, 4]


def test_ppo_starts_from_a_released_model():
    shutil.copytree(DATA / "run-v1", "old")
    run = train("smoke", TINY_PPO | STILL | {"ppo.start": "old"})
    assert sampling(run) == pytest.approx(sampling("old"), abs=1e-5)


def test_ppo_starts_from_imitation():
    collect("heuristic", "heuristic", 300).save("data.npz")
    run = train("smoke", TINY_PPO | STILL | {"ppo.imitate": "data.npz"})
    [accuracy] = logged(run, "imitation/accuracy")
    agreement = np.mean(run.player.act(VIEWS) == load_player("heuristic").act(VIEWS))
    assert min(accuracy, agreement) > 0.7


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ppo.start": "champion-v2"}, "give ppo.imitate"),
        ({"ppo.start": DATA / "run-v1", "observation": "cards"}, "give observation=features"),
        ({"ppo.start": DATA / "run-v1", **NETWORK}, "ppo.network must be as it was"),
        ({"ppo.imitate": "none.npz"}, "Cannot read none.npz"),
        ({"ppo.imitate": "parts.py"}, "not an .npz file"),
        ({"ppo.imitate": "cards.npz"}, "holds cards of size"),
        ({"ppo.network": "py:parts.py:small"}, "makes a torch module"),
        ({"observation": "py:parts.py:Net"}, "must be an Observation"),
        ({"reward": "py:parts.py:missing"}, 'no "missing"'),
    ],
)
def test_a_part_that_does_not_fit_is_named_before_a_run_is_made(settings, cause):
    collect("random", "random", 1, "cards").save("cards.npz")
    with pytest.raises(InputError, match=cause):
        train("smoke", TINY_PPO | {"episode": "deal"} | settings)
    assert not Path("runs").exists()


def test_neither_a_models_settings_nor_a_checkpoint_can_name_code_to_run():
    run = train("smoke", TINY_PPO | NETWORK, out="run")
    assert train("smoke", TINY_PPO | NETWORK | {"ppo.start": "py:run"}).result["steps"] == 1024
    Path("other.py").write_text("import os; os.mkdir('sprung')")
    model = read_model(run.path / "model.safetensors")[0]
    about = model.architecture
    about["settings"]["network"] = "py:other.py:Net"
    about["code"] = {about["learner"]: None}
    Path("run/model.safetensors").write_bytes(model.to_bytes())
    with pytest.raises(InputError, match=r"needs py:other\.py:Net"):
        train(resume="run").player.close()
    state = torch.load("run/checkpoints/last.pt")
    state["opponents"][0]["architecture"] = about | {"code": {"py:other.py:Net": ""}}
    torch.save(state, "run/checkpoints/last.pt")
    with pytest.raises(InputError, match=r"needs py:other\.py:Net"):
        train(overrides={"steps": 2048}, resume="run")
    assert not Path("sprung").exists()


def test_each_file_imports_the_modules_beside_itself():
    text = "from helper import SIZE\nsee = lambda views: [[0] * SIZE] * len(views)"
    for size in (3, 5):
        Path(f"e{size}").mkdir()
        Path(f"e{size}/eyes.py").write_text(text)
        Path(f"e{size}/helper.py").write_text(f"SIZE = {size}")
        train("smoke", TINY_PPO | {"observation": f"py:e{size}/eyes.py:see"}, out=f"r{size}")
    assert [load_player(run).observation.size for run in ("r3", "r5")] == [3, 5]


def test_the_rate_falls_and_a_model_of_single_deals_ignores_the_board():
    run = train("smoke", TINY_PPO | {"steps": 2048, "ppo.learning_rate": 0.004})
    assert logged(run, "train/learning_rate") == pytest.approx([0.004, 0.003, 0.002, 0.001])
    late = [replace(view, my_score=100, opp_score=7) for view in VIEWS]
    moved = load_player(f"{run.path}:sample").probabilities(late) - sampling(run)
    assert np.abs(moved).max() < 1e-6


def test_the_entropy_bonus_keeps_the_policy_mixed():
    def certainty(entropy):
        run = train("smoke", TINY_PPO | {"steps": 2048, "ppo.entropy": entropy})
        return sampling(run).max(axis=1).mean()

    assert certainty(0) > certainty(5) + 0.005
