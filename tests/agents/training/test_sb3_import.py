import base64
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, NormalizeReward, TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from crib_agents import load_player
from crib_agents.players.policy.observation import load_observation
from crib_agents.training import CribVecEnv
from crib_env import Rules, encode, vector_env
from crib_env.observations.decoding import is_genuine
from crib_env.observations.version_1 import CARDS, FEATURES
from helpers import Trap, positions, write


def saved(env=None, **options):
    model = MaskablePPO("MlpPolicy", env or CribVecEnv(8), n_steps=8, seed=0, policy_kwargs=options)
    model.learn(64).save("mine")
    return model


@pytest.mark.parametrize(
    ("observation", "options"),
    [
        ("cards", {}),
        ("features", {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [9] * 6, "vf": [5]}}),
        ("features", {"net_arch": []}),
    ],
)
def test_an_imported_model_plays_as_it_did(crib, observation, options):
    model = saved(CribVecEnv(8, observation=observation), **options)
    assert crib("import", "mine", "--json").json["observation"] == observation
    views = [game.view(game.turn) for seed in range(4) for game in positions(seed)]
    vectors, masks = encode(views, observation)
    odds = model.policy.get_distribution(torch.tensor(vectors), masks).distribution.probs
    chosen = odds[range(len(views)), load_player("mine.safetensors").act(views)]
    # torch adds in another order, which can flip a tie in the last bits.
    assert (odds.amax(1) - chosen).max() < 1e-6
    assert "never overwritten" in crib("import", "mine.zip").refusal


def test_a_name_with_a_dot_is_kept_whole(crib):
    saved().save("lr0.001")
    assert crib("import", "lr0.001", "--json").json["model"] == "lr0.001.safetensors"


def test_what_cannot_be_converted_points_to_policy(crib):
    saved(activation_fn=torch.nn.ELU)
    assert "ELU" in crib("import", "mine.zip").refusal
    saved(VecNormalize(CribVecEnv(8)))
    for flags in ((), ("--observation", "cards")):
        assert "What did it read?" in crib("import", "mine.zip", *flags).refusal
    saved(VecNormalize(CribVecEnv(8), norm_obs=False))
    assert crib("import", "mine.zip").status == 0


@pytest.mark.parametrize(
    ("wrap", "accepted"),
    [
        (NormalizeObservation, False),
        (lambda env: TransformObservation(env, lambda x: x / 2, env.observation_space), False),
        (NormalizeReward, True),
        (lambda env: VecNormalize(DummyVecEnv([lambda: env]), norm_obs=False), True),
    ],
)
@pytest.mark.parametrize("observation", ["cards", "features"])
def test_only_a_policy_of_unchanged_observations_is_imported(crib, wrap, accepted, observation):
    saved(wrap(gymnasium.make("Cribbage-v0", observation=observation)))
    assert ("changed by a wrapper" not in crib("import", "mine").err) == accepted
    assert Path("mine.safetensors").exists() == accepted


def test_a_policy_that_was_saved_again_is_imported_only_with_its_observation_named(crib):
    env = VecNormalize(CribVecEnv(8, observation="features"))
    saved(env)
    MaskablePPO.load("mine", env).save("mine")
    assert "--observation" in crib("import", "mine").refusal
    assert (
        "496 numbers, and cards has 314" in crib("import", "mine", "--observation", "cards").refusal
    )
    assert crib("import", "mine", "--observation", "features").status == 0


@pytest.mark.parametrize("change", ["x[:, 314:] = 0", "x[:, 314:329] /= 2", "x = x[:, ::-1]"])
def test_another_observation_of_a_built_in_ones_size_must_be_named(crib, change):
    write(
        "eyes.py",
        "import crib_env\ndef eyes(views):\n x = crib_env.encode(views, 'features')[0]\n"
        f" {change}\n return x",
    )
    own = load_observation("py:eyes.py:eyes")
    model = saved(CribVecEnv(32, observation=own))
    assert "What did it read?" in crib("import", "mine").refusal
    assert "py:mine.safetensors" in crib("import", "mine", "--observation", own.name).out
    views = [game.view(game.turn) for game in positions(0)]
    vectors, masks = encode(views, own)
    chosen = model.predict(vectors, deterministic=True, action_masks=masks)[0]
    assert (load_player("py:mine.safetensors").act(views) == chosen).mean() > 0.97


@pytest.mark.parametrize(
    "options", [{}, {"ranks": "456T", "episode": "pegging"}, {"rules": Rules(61, True)}]
)
@pytest.mark.parametrize("observation", [CARDS, FEATURES])
def test_every_position_is_known_for_a_genuine_observation(observation, options):
    env = vector_env(32, observation=observation, **options)
    now = env.reset(seed=0)
    for _ in range(60):
        assert is_genuine(observation, now.observation)
        now = env.step(now.action_mask.argmax(1))


def test_importing_runs_no_code(crib):
    saved()
    with zipfile.ZipFile("mine.zip") as archive:
        data, weights = json.loads(archive.read("data")), archive.read("policy.pth")
    data["policy_class"][":serialized:"] = base64.b64encode(pickle.dumps(Trap())).decode()
    torch.save(Trap(), "trap.pth")
    for name, content in {"a.zip": weights, "b.zip": Path("trap.pth").read_bytes()}.items():
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("data", json.dumps(data))
            archive.writestr("policy.pth", content)
    assert crib("import", "a.zip").status == 0
    assert "more than weights" in crib("import", "b.zip").refusal
    assert "not a zip file as" in crib("import", "trap.pth").refusal
    assert not Path("sprung").exists()
