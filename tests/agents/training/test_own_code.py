"""What is stored is what was trained, and saved runs are reused only for the same inputs."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from crib_agents import InputError, collect, evaluate, export, load_player, sweep, train
from crib_agents.players.model_file import read_model
from crib_agents.players.probes import probe_vectors, probe_views
from crib_env.observations.version_1 import FEATURES
from helpers import DATA, REMEMBERING, TINY_PPO, TINY_RUN, write

pytestmark = pytest.mark.usefixtures("crib")

PARTS = """
import crib_env, numpy as np

def observation(views):
    from tools.scale import SIGN
    return SIGN * crib_env.encode(views, "features")[0][:, 329:372]
"""
LEARNER = """
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune, weight_norm
import crib_env
from crib_agents.training import Learner

class Own(Learner):
    @classmethod
    def make_network(cls, task):
        network = nn.Sequential(nn.Linear(496, 8), nn.ReLU(), nn.Linear(8, 28))
        {made}
        return network

    def __init__(self, task):
        super().__init__(task)
        self.optimizer = torch.optim.SGD(self.network.parameters(), 0.1)

    def learn(self, round):
        self.network(torch.ones(1, 496)).square().mean().backward()
        self.optimizer.step()
        {round}
        with torch.no_grad():
            torch.save(self.network(torch.load("probes.pt")), "outputs.pt")
        self.network(torch.ones(1, 496)).square().mean().backward()
        self.optimizer.zero_grad()
"""


def choices(name):
    return load_player(f"{name}:sample").action_probabilities(probe_views()).tolist()


@pytest.fixture
def parts():
    write("parts.py", PARTS)
    write("tools/scale.py", "SIGN = 1")


@pytest.mark.parametrize("source", ["parts", "parts.py"])
def test_a_model_holds_every_module_of_its_parts(parts, source):
    run = train(TINY_PPO | {"observation": f"py:{source}:observation"}, out="run")
    before = choices("run")
    export("run", "mine.onnx")
    write("tools/scale.py", "SIGN = -1")
    assert choices("run") == before
    for path in ("parts.py", "tools/scale.py"):
        Path(path).unlink()
    assert (choices("run"), load_player("run").sha256) == (before, run.player.sha256)
    assert np.allclose(choices("py:mine.onnx"), before, atol=1e-5)
    assert train({"steps": 1536}, resume="run").result["steps"] == 1536


@pytest.mark.parametrize(
    ("reads", "save"),
    [
        ("SIGN = np.load('sign.npy')", lambda x: np.save("sign.npy", np.full(1, x))),
        (
            "try: SIGN = np.load('sign.npy')\nexcept Exception: SIGN = 0",
            lambda x: np.save("sign.npy", np.full(1, x)),
        ),
        (
            "from safetensors.numpy import load_file\nSIGN = load_file('sign.safetensors')['x']",
            lambda x: save_file({"x": np.full(1, x)}, "sign.safetensors"),
        ),
    ],
    ids=["numpy", "caught", "compiled"],
)
def test_a_model_refuses_data_that_has_changed_and_names_it(parts, reads, save):
    write("tools/scale.py", f"import numpy as np\n{reads}")
    save(1)
    train(TINY_PPO | {"observation": "py:parts.py:observation"}, out="run")
    before = choices("run")
    save(-1)
    with pytest.raises(InputError, match=r"sign\.\w+ has changed"):
        choices("run")
    save(1)
    assert choices("run") == before


def test_a_resumed_run_names_an_edited_module_and_refuses_another_observation(parts):
    train(TINY_PPO | {"observation": "py:parts.py:observation"}, out="run")
    write("tools/scale.py", "SIGN = -1")
    with pytest.raises(InputError, match=r"tools/scale\.py changed.*other numbers"):
        train({"steps": 1536}, resume="run")
    assert Path("run/result.json").exists()
    write("tools/scale.py", "SIGN = 1  # Only a comment is new.")
    train({"steps": 1536}, resume="run")
    told = [each["change"] for each in json.loads(Path("run/run.json").read_text())["changes"]]
    assert "the content of tools/scale.py has changed" in told


def test_data_and_a_start_from_an_observation_as_it_was_are_refused(parts):
    config = TINY_PPO | {"observation": "py:parts.py:observation"}
    train(config, out="old")
    collect("greedy", "greedy", 1, "py:parts.py:observation").save("data.npz")
    write("tools/scale.py", "SIGN = -1")
    for setting, why in (
        ({"ppo.start": "old"}, "has changed"),
        ({"ppo.imitate": "data.npz"}, "other numbers"),
    ):
        with pytest.raises(InputError, match=why):
            train(config | setting)


@pytest.mark.parametrize(
    ("reads", "change"),
    [
        ("os.environ.get('SIGN', 1)", lambda patch: patch.setenv("SIGN", "2")),
        ("open('k').read() if os.path.exists('k') else 1", lambda patch: patch.chdir("tools")),
        ("open(max(glob.glob('k*'))).read()", lambda _: write("k2", "3")),
    ],
    ids=["variable", "folder", "newest"],
)
def test_a_model_refuses_an_observation_that_has_changed_in_any_way(
    parts, reads, change, monkeypatch
):
    write("k", "2")
    write("tools/scale.py", f"import glob, os\nSIGN = int({reads})")
    run = train(TINY_PPO | {"observation": "py:parts.py:observation"}).path.absolute()
    assert choices(run)
    change(monkeypatch)
    with pytest.raises(InputError, match="other numbers than it did in training"):
        choices(run)


@pytest.mark.parametrize(
    "scale",
    [
        "SIGN = np.random.default_rng().normal(size=43)",
        "seen = []\ndef __getattr__(name): seen.append(1); return 1 / len(seen)",
    ],
    ids=["drawn", "running"],
)
def test_an_observation_that_a_stored_model_would_not_repeat_stops_the_run(parts, scale):
    write("tools/scale.py", f"import numpy as np\n{scale}")
    with pytest.raises(InputError, match="other numbers than it did in training"):
        train(TINY_PPO | {"observation": "py:parts.py:observation"})


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize(
    ("made", "round", "kind"),
    [
        ("weight_norm(network[0])", "pass", "policy"),
        ("pass", "prune.l1_unstructured(self.network[0], 'weight', 0.3)", "policy"),
        ("parametrizations.weight_norm(network[0])", "pass", "learner"),
        ("network[0].register_forward_hook(lambda _, x, y: 3 * y)", "pass", "learner"),
        ("network.register_forward_hook(lambda _, x, y: y.clamp(-99, 99))", "pass", "learner"),
    ],
)
def test_a_stored_network_gives_the_outputs_of_the_trained_one(made, round, kind):
    write("own.py", LEARNER.format(made=made, round=round))
    torch.save(torch.tensor(probes := probe_vectors(FEATURES)), "probes.pt")
    player = train(TINY_RUN | {"algorithm": "py:own.py:Own"}).player
    inputs = probes if kind == "policy" else torch.tensor(probes)
    assert player.model.architecture["kind"] == kind
    assert np.allclose(player.network(inputs), torch.load("outputs.pt"), atol=1e-4)


def test_a_network_that_would_lose_something_when_stored_stops_the_run():
    hook = "network.shift = 0; network.register_forward_hook(lambda net, x, y: y + net.shift)"
    write("own.py", LEARNER.format(made=hook, round="self.network.shift += 1"))
    torch.save(torch.tensor(probe_vectors(FEATURES)), "probes.pt")
    with pytest.raises(InputError, match="other outputs once it is stored"):
        train(TINY_RUN | {"algorithm": "py:own.py:Own"})


@pytest.mark.parametrize(
    ("round", "met"),
    [
        (
            "env = crib_env.vector_env(2); env.step(env.reset(seed=0).action_mask.argmax(1))",
            ["self"],
        ),
        ("env = round.env(8); env.step(env.action_masks().argmax(1))", ["heuristic", "self"]),
        (
            "env = round.env(1); env.opponent = 'random'; env.step(env.action_masks().argmax(1))",
            ["random"],
        ),
    ],
)
def test_a_run_names_the_opponents_that_it_met(round, met):
    write("own.py", LEARNER.format(made="pass", round=round))
    torch.save(torch.tensor(probe_vectors(FEATURES)), "probes.pt")
    assert train(TINY_RUN | {"algorithm": "py:own.py:Own"}).result["trained_against"] == met


def test_a_run_says_that_an_opponents_search_was_off_and_that_its_steps_were_rounded(caplog):
    caplog.set_level("INFO", "crib_env")
    seen = []
    run = train(
        TINY_PPO | {"opponents": ["champion-v2", "greedy"], "steps": 600}, progress=seen.append
    )
    assert "against champion-v2 (with its search off) and greedy" in repr(run)
    assert ("600 steps of its config were rounded up" in repr(run), "to 1,024" in caplog.text) == (
        True,
        True,
    )
    assert [len(each.curve) for each in seen] == [0, 1, 2]


def test_a_learners_own_player_meets_no_cards_twice_in_its_runs_matches():
    write("bot.py", REMEMBERING.replace('vars(sys).setdefault("seen_by_bot", ', "("))
    own = "    make_player = classmethod(lambda *_: __import__('bot').Bot())\n    def __init__"
    text = LEARNER.format(made="pass", round="import bot").replace("    def __init__", own)
    write("own.py", text)
    torch.save(torch.tensor(probe_vectors(FEATURES)), "probes.pt")
    train(
        TINY_RUN | {"algorithm": "py:own.py:Own", "steps": 512},
        progress=lambda _: Path("met twice").unlink(missing_ok=True),
    )
    assert not Path("met twice").exists()


def test_a_class_in_a_file_is_an_algorithm(monkeypatch, tmp_path):
    write("my_learner.py", "RATE = 1" + LEARNER.format(made="pass", round="pass"))
    torch.save(torch.tensor(probe_vectors(FEATURES)), "probes.pt")
    monkeypatch.syspath_prepend(tmp_path)
    own = __import__("my_learner").Own
    run = train(TINY_RUN | {"algorithm": own})
    sys.modules["my_learner"].RATE = 2
    with pytest.raises(InputError, match=r"Your script has RATE = 2, but .* gives 1"):
        train(TINY_RUN | {"algorithm": own})
    del sys.modules["my_learner"]
    assert "algorithm: py:my_learner.py:Own" in (run.path / "config.yaml").read_text()
    with pytest.raises(InputError, match="at the top of a file"):
        train({"algorithm": type("Local", (own,), {})})


def test_a_network_that_torch_cannot_export_gets_one_message(crib):
    made = "network.register_forward_hook(lambda _, x, y: y if y.sum() > 0 else -y)"
    write("own.py", LEARNER.format(made=made, round="pass"))
    torch.save(torch.tensor(probe_vectors(FEATURES)), "probes.pt")
    train(TINY_RUN | {"algorithm": "py:own.py:Own"}, out="run")
    refusal = crib("export", "run", "--out", "mine.onnx").refusal
    assert (refusal.count("\n"), "torch cannot export" in refusal) == (1, True)
    assert not Path("mine.onnx").exists()


@pytest.mark.parametrize("changed", ["imitate", "module", "data", "opponent", "opponent's module"])
def test_a_sweep_trains_anew_once_any_input_has_changed(parts, in_this_process, changed, caplog):
    def change(number):
        if changed == "imitate":
            collect("greedy", "greedy", number, "py:parts.py:observation").save(
                "data.npz", overwrite=True
            )
        elif changed == "opponent":
            shutil.copy(
                DATA / ("run-v1", "value-run-v1")[number - 1] / "model.safetensors",
                "rival.safetensors",
            )
        else:
            write(
                {"module": "tools/scale.py", "data": "pay.txt"}.get(changed, "rule.py"),
                f"SIGN = {number}",
            )

    write("pay.py", "pay = lambda before, after: [len(open('pay.txt').read())] * len(after)")
    write("pay.txt", "")
    write("bot.py", "import rule, crib_agents\nbot = crib_agents.load_player('greedy')")
    config = TINY_PPO | {"observation": "py:parts.py:observation", "steps": 512}
    config |= {
        "imitate": {"ppo.imitate": "data.npz"},
        "data": {"reward": "py:pay.py:pay", "episode": "deal"},
        "opponent": {"opponents": "rival.safetensors"},
        "opponent's module": {"opponents": "py:bot.py:bot"},
    }.get(changed, {})
    change(1)
    for _ in range(2):
        sweep(config, seeds=1, out="s")
    first = Path("s/seed=0/model.safetensors").read_bytes()
    assert "anew" not in caplog.text
    change(2)
    assert len(sweep(config, seeds=1, out="s").runs) == 1
    assert (
        "trained anew" in caplog.text,
        Path("s/replaced/seed=0.1/model.safetensors").read_bytes(),
    ) == (True, first)


def test_runs_from_before_and_after_a_change_during_a_sweep_are_not_ranked_together(
    in_this_process,
):
    write(
        "pay.py",
        "PAY = len(open('pay.txt').read())\npay = lambda before, after: [PAY] * len(after)",
    )
    write("pay.txt", "")
    write(
        "editor.py",
        "from crib_agents import Policy\nimport os\n"
        "bot = Policy(lambda _, masks: (os.truncate('pay.txt', 5), masks.argmax(1))[1])",
    )
    config = TINY_PPO | {"reward": "py:pay.py:pay", "opponents": "py:editor.py:bot", "steps": 512}
    done = sweep(config | {"episode": "deal"}, seeds=2, out="s")
    assert [run.path.name for run in done.runs] == ["seed=1"]
    assert "pay.txt changed during the sweep" in done.result["failed"][0]["message"]


def test_version_3_of_a_run_and_version_2_of_its_export_open():
    shutil.copytree(DATA / "own-run-v3", "run")
    recorded = json.loads(Path("run/result.json").read_text())["evaluation"]["greedy"]
    assert list(read_model(Path("run/model.safetensors"))[0].architecture["modules"][0]) == [
        "parts.py",
        "scale.py",
    ]
    for name in ("py:run", "py:run/exported.onnx"):
        played = evaluate(name, "greedy", recorded["games"], 0, adjust=False)
        assert played.mean_margin == recorded["mean_margin"]
    assert train({"steps": 1536}, resume="run").result["steps"] == 1536
