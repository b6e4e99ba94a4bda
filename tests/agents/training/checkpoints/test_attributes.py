"""A checkpoint resumes exactly, or the run stops at its first one and names the attribute."""

import io
import pickle
import shutil
import textwrap
from pathlib import Path

import pytest
import torch

from crib_agents import InputError, load_player, train
from crib_agents.support.user_code.naming import CodeReader
from crib_agents.training import Task
from crib_agents.training.checkpoints.file import load_checkpoint
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.learners.base import ATTRIBUTES
from helpers import DATA, TINY_PPO, TINY_RUN, Trap, edit, stop_at, weights, write

pytestmark = pytest.mark.usefixtures("crib")

LEARNER = """
import collections, copy, dataclasses, enum, itertools, logging, random, threading, types
import numpy as np, torch
import crib_env
from torch import nn
from crib_agents.training import Learner
from crib_agents.envs.vector import CribbageVectorEnv

Step = collections.namedtuple("Step", "reward action")
COUNT, NOTES, RATE = 0, [], 1

@dataclasses.dataclass(slots=True)
class Box:
    total: int = 0

class Mode(enum.Enum):
    EARLY, LATE = 1, 2

class Own(Learner):
    shared, level = [], 0

    @classmethod
    def make_network(cls, task):
        return nn.Sequential(nn.Linear(task.observation.size, 28))

    def __init__(self, task):
        super().__init__(task)
        self.n = 0
{made}

    def learn(self, round):
        self.n += 1
{round}
"""
FIT = (
    "self.opt.zero_grad(); self.network(torch.ones(496)).square().sum().backward(); self.opt.step()"
)

# What `__init__` does, and what a round does. A round returns a figure of all that it keeps.
KEPT = {
    "named tuples": (
        "self.replay = collections.deque(maxlen=2)",
        "self.replay.append(Step(self.n, np.int8(2))); return sum(s.reward for s in self.replay)",
    ),
    "views": (
        "self.all = np.zeros((4, 3)); self.row = self.all[::-1, 1]",
        "self.row += self.n; return self.all.sum()",
    ),
    "views made later": (
        "pass",
        "if self.n == 1: self.all = np.zeros(6, order='F'); self.part = self.all[::-2]\n"
        "self.part += self.n; return self.all.sum()",
    ),
    "tensor views": (
        "self.array = np.zeros(4); self.all = torch.from_numpy(self.array)",
        "if self.n == 1: self.part = self.all[1:3]\nself.part += 1; return self.array.sum()",
    ),
    "two names": ("self.a = self.b = []", "self.a.append(1); return len(self.b)"),
    "two names later": (
        "pass",
        "if self.n == 1: self.a = self.b = []; self.a.append(self.a)\n"
        "self.a.append(1); return len(self.b)",
    ),
    "class": (
        "pass",
        "self.shared.append(1); Own.level += 2; return len(self.shared) + self.level",
    ),
    "module": ("pass", "global COUNT; COUNT += 2; NOTES.append(1); return COUNT + len(NOTES)"),
    "closure": (
        "calls = 0\ndef count():\n    nonlocal calls; calls += 1; return calls\nself.count = count",
        "return self.count()",
    ),
    "odd values": (
        "self.b, self.r = b'', np.arange(3)[::-1]",
        "self.e, self.x = bytearray(), np.arange(self.n)[::-1]; self.b += b'x'; return len(self.b)",
    ),
    "own classes": (
        "self.box, self.boxes, self.space = Box(), [], types.SimpleNamespace(n=0)",
        "self.box.total += 1; self.boxes.append(Box(self.n)); self.space.n += 1\n"
        "self.mode = Mode.LATE; return self.box.total + self.boxes[0].total + self.space.n",
    ),
    "order of keys": (
        "self.d = collections.OrderedDict(a=1, b=2, c=3); self.c = collections.Counter()",
        "self.d.move_to_end(next(iter(self.d))); self.c[1] += 1\n"
        "return next(iter(self.d.values())) + 10 * self.c[1]",
    ),
    "generators": (
        "self.a, self.b = np.random.default_rng(0), random.Random(0)\n"
        "self.c, self.d = np.random.RandomState(0), torch.Generator()",
        "return self.a.spawn(1)[0].random() + self.b.random() + self.c.rand() + "
        "torch.rand(1, generator=self.d)",
    ),
    "schedule": (
        "self.opt = torch.optim.Adam(self.network.parameters())\n"
        "self.plan = torch.optim.lr_scheduler.LambdaLR(self.opt, lambda n: 0.5 ** n)",
        f"{FIT}; self.plan.step(); return self.network[0].bias.sum()",
    ),
    "optimizer made later": (
        "pass",
        "if self.n == 1: self.opt = torch.optim.Adam(self.network.parameters())\n"
        f"if self.n == 1: self.old = copy.deepcopy(self.network)\n{FIT}\n"
        "return (self.network[0].bias - self.old[0].bias).sum()",
    ),
    "on the network": (
        "self.network.seen = 0",
        "self.network.seen += 1; self.network(torch.ones(496)).sum().backward()\n"
        "return self.network.seen + self.network[0].bias.grad.sum()",
    ),
    "environment": (
        "self.env = crib_env.vector_env(4); self.now = self.env.reset(seed=0)",
        "self.now = self.env.step(self.now.action_mask.argmax(1))\n"
        "return self.now.observation.sum()",
    ),
    "environment made later": (
        "pass",
        "if self.n == 1: self.env = CribbageVectorEnv(2); self.env.reset(seed=0)\n"
        "return self.env.step(self.env.action_masks().argmax(1))[0].sum()",
    ),
    "functions made later": (
        "self.q = collections.defaultdict(lambda: collections.defaultdict(lambda: 0.5))",
        "if self.n == 1: kept = []; self.add = lambda n=2: kept.append(n) or sum(kept)\n"
        "self.q[1][self.n] += 1; return sum(self.q[1].values()) + self.add()",
    ),
    "keyword default": (
        "def count(*, memo=[]): memo.append(1); return len(memo)\nself.count = count",
        "return self.count()",
    ),
    "place in a file": (
        "open('rows', 'w').write('1\\n2\\n3\\n4\\n'); self.rows = open('rows')",
        "return self.rows.readline()",
    ),
    "mapped file": (
        "self.rows = np.memmap('rows', float, 'w+', shape=3)",
        "self.rows += self.n; return self.rows.sum()",
    ),
    "parametrized copy": (
        "self.net = nn.utils.parametrizations.weight_norm(nn.Linear(2, 2))",
        "total = self.old(torch.ones(2)).sum() if self.n > 1 else 0\n"
        "self.net.bias.data += 1; self.old = copy.deepcopy(self.net); return total",
    ),
    "script": (
        "self.target = torch.jit.trace(nn.Linear(2, 2), torch.ones(2))",
        "self.target.bias.data += 1; return self.target(torch.ones(2)).sum()",
    ),
    "stateless": (
        "self.log, self.lock, self.f = logging.getLogger(), threading.Lock(), lambda: 1",
        "return self.n",
    ),
}
REFUSED = {
    "Own.odd: it holds an object": ("pass", "self.odd = object()"),
    "Own.ids: its count changes": ("self.ids = itertools.count()", "next(self.ids)"),
    "Own.rows: it holds a generator": ("self.rows = (n for n in range(9))", "pass"),
    r"Own.d\['f'\]: it holds the function": ("self.d = {}", "self.d['f'] = print"),
    "Own.late.*: it is lazy": ("self.late = nn.LazyLinear(1)", "self.late(torch.ones(2))"),
    "Own.rows: its place": ("self.rows = open('own.py')", "next(self.rows)"),
    "Own.[at]: an array and a tensor": (
        "pass",
        "self.a = np.ones(3); self.t = torch.from_numpy(self.a)",
    ),
    r'own.NOTES.*\["NOTES"\] at the top of the module own': (
        "pass",
        "NOTES.append(threading.Thread())",
    ),
}


def write_learner(made, round):
    made, round = (textwrap.indent(each, " " * 8) for each in (made, round))
    write("own.py", LEARNER.format(made=made, round=round))


def learner(device="cpu"):
    inputs = Inputs(find_code=CodeReader())
    torch.manual_seed(0)
    kind = inputs.code("py:own.py:Own").load()
    return kind(Task(settings=None, inputs=inputs, device=torch.device(device)))


def through_a_file(state):
    torch.save(state, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=True)


@pytest.mark.parametrize("case", KEPT)
def test_what_a_learner_keeps_is_resumed_exactly(case):
    write_learner(*KEPT[case])
    whole = learner()
    expected, found, state = [float(whole.learn(None)) for _ in range(4)], [], None
    for _ in range(4):
        resumed = learner()
        if state:
            resumed.restore(state)
        found.append(float(resumed.learn(None)))
        state = through_a_file(resumed.state())
    assert found == expected
    assert len(set(expected)) > 2


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_saved_is_named(message):
    write_learner(*REFUSED[message])
    (own := learner()).learn(None)
    with pytest.raises(InputError, match=f"cannot hold {message}"):
        own.state()


def test_such_a_run_stops_at_its_first_checkpoint_and_the_same_command_then_works():
    write_learner("pass", "self.odd = object()")
    config = TINY_RUN | {"algorithm": "py:own.py:Own"}
    with pytest.raises(InputError, match=r'Own\.odd.*transient = \["odd"\]'):
        train(config, out="run")
    edit("own.py", "    shared,", "    transient = ['odd']\n    shared,")
    assert train(config, out="run").result["steps"] == 1024


def test_a_modules_own_transient_is_left_out():
    write_learner("pass", "NOTES.append(threading.Thread())")
    edit("own.py", "class Own", "transient = ['NOTES']\nclass Own")
    (own := learner()).learn(None)
    assert own.state()


def test_a_state_of_ones_own_that_could_not_be_loaded_is_named():
    write_learner("pass", "pass")
    edit("own.py", "    shared,", "    state = lambda self: {'table': np.ones(2)}\n    shared,")
    with pytest.raises(InputError, match='cannot hold "table"'):
        train(TINY_RUN | {"algorithm": "py:own.py:Own"})


def test_an_edit_to_what_never_changed_counts_and_what_was_learned_stays():
    write_learner("self.rate = 1; self.groups = [{'lr': 1}]", "return 0")
    (own := learner()).learn(None)
    write_learner("self.rate = 2; self.groups = [{'lr': 2}]", "return 0")
    (resumed := learner()).restore(own.state())
    assert (resumed.n, resumed.rate, resumed.groups) == (1, 2, [{"lr": 2}])


def test_a_run_that_moves_to_another_device_has_all_its_tensors_there():
    """The meta device stands in for a GPU."""
    write_learner(
        "self.device, self.name = task.device, str(task.device)\n"
        "self.made = torch.ones(2, device=task.device)",
        "self.later, self.where = [self.made + 1], self.made.device",
    )
    (own := learner()).learn(None)
    (moved := learner("meta")).restore(through_a_file(own.state()))
    devices = moved.device, moved.name, moved.where, moved.made.device, moved.later[0].device
    assert set(map(str, devices)) == {"meta"}


@pytest.mark.parametrize("trap", [Trap(), eval, torch.load, io.FileIO])
def test_a_learners_checkpoint_runs_no_code(trap):
    write_learner("pass", "pass")
    (own := learner()).learn(None)
    state = own.state()
    state[ATTRIBUTES]["pickles"] = torch.tensor(list(pickle.dumps(trap)), dtype=torch.uint8)
    with pytest.raises(ValueError, match="not data"):
        own.restore(state)
    assert not Path("sprung").exists()


def test_a_count_on_a_built_in_learners_subclass_and_in_a_rewards_module_is_resumed():
    write(
        "mine.py",
        """
        from crib_agents.training import PPOLearner
        import numba, numpy
        calls, noise = 0, numba.njit(lambda: numpy.random.random())

        def reward(before, after):
            global calls
            calls += 1
            return (after.my_scores - before.my_scores) * calls + noise()

        class Mine(PPOLearner):
            rounds = 0

            def learn(self, round):
                self.rounds += 1
                self.network[-1].bias.data[0] += self.rounds
                return super().learn(round)
        """,
    )
    own = {"algorithm": "py:mine.py:Mine", "learner.envs": 32, "reward": "py:mine.py:reward"}
    for config in (TINY_RUN | own, TINY_PPO | {"reward": "py:mine.py:reward"}):
        shutil.rmtree("broken", ignore_errors=True)
        with pytest.raises(KeyboardInterrupt):
            train(config, {"episode": "deal"}, out="broken", progress=stop_at(512))
        assert weights(train(resume="broken")) == weights(train(config, {"episode": "deal"}))


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_checkpoint_of_an_own_learner_resumes(version):
    """Each round adds its number to a list, and the list's sum to a bias that began at 0."""
    shutil.copytree(DATA / f"learner-run-v{version}", "run")
    assert load_checkpoint(Path("run/checkpoints/last.pt"))["version"] == version
    run = train({"steps": 1536}, resume="run")
    assert load_player(f"py:{run.path}").model.weights["policy.0.bias"][0] == 1 + 3 + 6
