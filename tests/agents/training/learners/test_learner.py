"""A researcher's own algorithm."""

import shutil
import subprocess
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crib_agents import InputError, evaluate, load_player, tournament, train
from crib_agents.training.learners.networks import layer_weights
from helpers import CRIB, EXAMPLES, TINY_PPO, TINY_RUN, stop_at, weights

pytestmark = pytest.mark.usefixtures("crib")

MONTE_CARLO = f"py:{EXAMPLES}/learner.py:DeepMonteCarlo"
RECURRENT = f"py:{EXAMPLES}/recurrent.py:RecurrentPolicy"
KEEPER = """
import collections, copy, random
import numpy as np, torch
from crib_agents.training import Learner

class Keeper(Learner):
    class Settings(Learner.Settings):
        sizes: tuple[int, ...] = (4,)

    def __init__(self, task):
        super().__init__(task)
        self.replay, self.counts = collections.deque(maxlen=2), collections.defaultdict(int)
        self.table, self.rng, self.rounds = np.zeros(3), np.random.default_rng(0), 0
        self.scale = torch.ones(1, requires_grad=True)
        self.optimizers = [torch.optim.Adam([self.scale, *self.network.parameters()], 0.1)]

    @classmethod
    def make_network(cls, task):
        [size] = task.settings.sizes
        first, last = torch.nn.Linear(task.observation.size, size), torch.nn.Linear(size, 28)
        return torch.nn.Sequential(first, torch.nn.BatchNorm1d(size), last)

    def learn(self, round):
        self.past = [*getattr(self, "past", []), copy.deepcopy(self.network)]
        self.table += self.past[0][0].bias.sum().item()
        self.rounds += 1
        self.counts[self.rounds % 2] += 1
        self.replay.append((random.random(), np.random.random(2), np.float32(self.rng.random())))
        self.table += sum(a + b.sum() + c for a, b, c in self.replay) * self.counts[1]
        observations = torch.as_tensor(round.env(4).reset()[0])
        loss = ((self.scale * self.network(observations) - self.table.sum()) ** 2).mean()
        self.optimizers[0].zero_grad()
        loss.backward()
        self.optimizers[0].step()
        return {"train/mine": loss}
"""


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (MONTE_CARLO, {"steps": 200_000, "round_steps": 16_384, "learner.envs": 256}),
        (RECURRENT, {"steps": 65_536, "round_steps": 16_384, "learner.learning_rate": 0.01}),
    ],
    ids=["learner", "recurrent"],
)
def test_an_example_learns_and_its_folder_plays(algorithm, settings):
    """Untrained, they win under 5% against the heuristic."""
    run = train(TINY_RUN | settings | {"algorithm": algorithm, "evaluation_games": 200})
    recorded = run.result["evaluation"]["heuristic"]
    assert recorded["win_rate"] > 0.2
    assert evaluate(str(run.path), "heuristic", 200).mean_margin == recorded["mean_margin"]
    assert len(Path(algorithm.split(":")[1]).read_text().splitlines()) < 120


def test_plain_layers_play_without_the_learners_code(monkeypatch, tmp_path):
    run = train(TINY_RUN | {"algorithm": MONTE_CARLO, "learner.envs": 16})
    monkeypatch.setenv("CRIB_HOME", str(tmp_path / "elsewhere"))
    assert load_player(run.path / "model.safetensors").sha256 == run.player.sha256
    with pytest.raises(InputError, match="nothing to sample"):
        load_player(f"{run.path}:sample")


def test_a_learners_attributes_are_resumed_exactly_even_away_from_its_file(crib, monkeypatch):
    Path("keeper.py").write_text(KEEPER)
    config = TINY_RUN | {"algorithm": "py:keeper.py:Keeper", "steps": 2560, "learner.sizes": [6]}
    whole, other = train(config), train(config, {"seed": 1})
    Path("far").mkdir()
    with pytest.raises(KeyboardInterrupt):
        train(config, out="far/broken", progress=stop_at(1536))
    tags = EventAccumulator(str(whole.path / "tensorboard")).Reload().Tags()["scalars"]
    assert {"train/mine", "win_rate/heuristic"} <= set(tags)
    expected = weights(whole)
    assert expected != weights(other)
    monkeypatch.chdir("far")
    assert weights(train(resume="broken")) == expected


def test_a_model_keeps_the_code_that_it_was_trained_with():
    Path("keeper.py").write_text(KEEPER)
    run = train(TINY_RUN | {"algorithm": "py:keeper.py:Keeper"}, out="run")
    Path("keeper.py").write_text("raise SystemExit")
    shutil.move("run", "moved")
    ran = subprocess.run(
        [*CRIB, "eval", "moved", "greedy", "--games", "20", "--json", "--no-adjust"],
        capture_output=True,
        text=True,
    )
    assert len(tournament(["moved:checkpoints"], 4).standings) == 3
    assert f'"mean_margin": {run.result["evaluation"]["greedy"]["mean_margin"]},' in ran.stdout


@pytest.mark.parametrize(
    ("name", "section", "settings"),
    [("PPOLearner", "ppo", {"envs": 32}), ("ValueLearner", "value", {"deals": 128})],
)
def test_our_learners_need_no_more_than_anyones(name, section, settings):
    shared = TINY_RUN | {"opponents": ["self", "greedy"], "snapshots": 2}
    ours = train(shared | {"algorithm": section, section: settings})
    named = train(shared | {"algorithm": f"py:crib_agents.training:{name}", "learner": settings})
    assert weights(ours) == weights(named)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("class Keeper(Learner)", "class Keeper", "must be a subclass of"),
        ("def learn", "def train", "must define learn"),
        ("@classmethod", "", "must be a classmethod"),
        ("Settings(Learner.Settings)", "Settings", "subclass of Learner.Settings"),
        ("] = (4,)", "]", '"learner.sizes" has no default'),
        ('{"train/mine": loss}', "loss", "dict of single numbers"),
        (
            "class Keeper(",
            "import crib_agents; crib_agents.train({'algorithm': 'py:keeper.py:Keeper'})\n"
            "class Keeper(",
            "__main__",
        ),
        ("import collections", "import not_there, collections", "imports not_there"),
        ("Linear(size, 28)", "Linear(size, 5)", "must return 28 values"),
    ],
)
def test_a_mistake_in_a_learner_is_named(old, new, cause):
    Path("keeper.py").write_text(KEEPER.replace(old, new))
    with pytest.raises(InputError, match=cause):
        train(TINY_RUN | {"algorithm": "py:keeper.py:Keeper"})


def test_a_layer_that_is_used_twice_is_stored_twice():
    tied = torch.nn.Linear(4, 4)
    assert len(layer_weights("policy", torch.nn.Sequential(tied, torch.nn.ReLU(), tied))) == 4


def test_a_learners_settings_are_checked_like_ours():
    with pytest.raises(InputError, match=r'under "learner"\. Did you mean "epsilon"'):
        train("smoke", {"algorithm": MONTE_CARLO, "learner.epsilom": 0.1})
    with pytest.raises(InputError, match='belongs with "algorithm: ppo"'):
        train("smoke", TINY_PPO | {"algorithm": MONTE_CARLO})


def test_each_round_has_new_deals_and_the_latest_selves_and_validation_has_deals_of_its_own():
    Path("keeper.py").write_text(
        KEEPER
        + """
class Spy(Keeper):
    def learn(self, round):
        selves = [player for player, _ in round.opponents.weights]
        newest = selves[-1].model.weights["0.bias"][0] == self.network[0].bias[0].item()
        seen = {"selves": len(selves), "newest": newest, "cards": round.env(9).reset()[0].sum()}
        return super().learn(round) | seen
"""
    )
    settings = {
        "opponents": "self",
        "snapshots": 2,
        "steps": 1536,
        "validation_games": 200,
        "evaluation_games": 200,
    }
    run = train(TINY_RUN | settings | {"algorithm": "py:keeper.py:Spy"})
    events = EventAccumulator(str(run.path / "tensorboard")).Reload()
    selves, newest, cards = (
        [each.value for each in events.Scalars(tag)] for tag in ("selves", "newest", "cards")
    )
    assert (selves, newest, len(set(cards))) == ([1, 2, 2], [1, 1, 1], 3)
    closing, last = run.result["evaluation"]["random"], run.result["curve"][-1]
    assert any(
        closing[rate] != last[f"{rate}/random"]
        for rate in ("win_rate", "skunk_rate", "skunked_rate")
    )
