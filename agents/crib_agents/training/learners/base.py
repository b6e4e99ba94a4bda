"""What the training loop asks of an algorithm: ours, and anyone else's."""

import inspect
import pkgutil
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, cast

import torch

from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.policy.model import policy_model
from crib_agents.players.policy.observation import stamp
from crib_agents.players.probes import probe_vectors
from crib_agents.support.user_code.naming import Code
from crib_agents.training.checkpoints.attributes import Attributes
from crib_agents.training.checkpoints.mutables import transient_in
from crib_agents.training.checkpoints.pickling import is_users
from crib_agents.training.checkpoints.version_2 import restore_attributes
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.schema import ALGORITHMS, OwnSettings, Section
from crib_agents.training.learners.networks import (
    NetworkPolicy,
    arrays_of,
    gives_same,
    layer_weights,
    outputs_of,
    plain_activation,
)
from crib_agents.training.learners.task import Round, Task
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError, check_choice, listed
from crib_env.observations.observation import Observation
from crib_env.rules import Rules

ATTRIBUTES = "__attributes__"  # Their key in a learner's state.
_NOT_STATE = "task", "settings", "round_steps", "_attributes", "_probes"


class _Watched(ABCMeta):
    """Notes what a learner holds once `__init__` is done, which checkpoints start from."""

    def __call__(cls, task: Task) -> Any:
        learner = super().__call__(task)
        if not hasattr(learner, "task"):
            raise InputError(f"The __init__ of {cls.__name__} must call super().__init__(task).")
        _ = learner.network
        names = {name for kind in cls.__mro__ for name in transient_in(kind)}
        # Only a shipped learner is trusted to leave nothing out of a `state` of its own.
        is_whole = is_users(cls) or type(learner).state is Learner.state
        programs = learner.task.inputs.programs()
        learner._attributes = Attributes(learner, programs, {*_NOT_STATE, *names}, is_whole)
        return learner


class Learner(metaclass=_Watched):
    """A training algorithm. A subclass writes `make_network` and `learn`; the rest has defaults.

    torch, NumPy and `random` are seeded before it is made and before each round. So if a round
    depends only on them, on `state()` and on the round, a run resumes exactly.
    """

    Settings: ClassVar[type[Section]] = OwnSettings
    output: ClassVar[str] = "values"  # Or "logits", of a policy that can be sampled.
    transient: ClassVar[Sequence[str]] = ()  # Attributes that no later round needs, like a logger.

    _attributes: Attributes

    def __init__(self, task: Task) -> None:
        self.task, self.settings = task, task.settings
        self.round_steps = task.round_steps  # A learner may round it to what it really takes.

    @classmethod
    @abstractmethod
    def make_network(cls, task: Task) -> torch.nn.Module:
        """Make all that playing needs, untrained. It is called again when a model is loaded."""

    @cached_property
    def network(self) -> torch.nn.Module:
        return self.make_network(self.task).to(self.task.device)

    def begin(self) -> Mapping[str, float] | None:
        """Do any work before the first round, and return its metrics. A resumed run skips it."""

    @abstractmethod
    def learn(self, round: Round) -> Mapping[str, float] | None:
        """Take `round.steps` steps. Returns metrics for TensorBoard."""

    @classmethod
    def make_player(cls, network: torch.nn.Module, task: Task, sample: bool) -> object:
        """Make a player. By default the network maps observations, [n, size], to [n, 28]."""
        return NetworkPolicy(network, task.observation, sample)

    def state(self) -> dict[str, Any]:
        """Return what a checkpoint holds: tensors and plain containers, which run no code."""
        saved = self._attributes.save(with_learner=True)
        return {} if saved is None else {ATTRIBUTES: saved}

    def restore(self, state: dict[str, Any]) -> None:
        if ATTRIBUTES in state:
            self._attributes.restore(state[ATTRIBUTES])
        else:
            restore_attributes(self, state, self.network)

    @cached_property
    def _probes(self) -> Array:
        """Observations to compare networks on, float32[n, size]."""
        return probe_vectors(self.task.observation, self.task.ranks)

    def _plays_as(self, plain: Model) -> bool:
        """Tell whether a model of plain layers gives what the network does."""
        size, activation = self.task.observation.size, plain.architecture["activation"]
        try:
            stored = Network(plain.weights, "policy", size, ACTIONS, activation)
        except InputError:
            return False
        return gives_same(stored(self._probes), outputs_of(self.network, self._probes))

    def model(self) -> Model:
        """Copy the network as it is now. Plain layers then play without torch or this code."""
        task, kind = self.task, type(self)
        plays_as_usual = inspect.getattr_static(kind, "make_player") is _USUAL_PLAYER
        if plays_as_usual and (activation := plain_activation(self.network)):
            # Pruning and weight_norm set `weight` in a pass.
            outputs_of(self.network, self._probes)
            weights = layer_weights("policy", self.network)
            plain = policy_model(weights, task.observation, activation, self.output)
            if self._plays_as(plain):
                return plain
        about = {
            "output": self.output,
            "settings": self.settings.model_dump(mode="json"),
            "rules": task.rules.as_dict(),
            "episode": task.episode,
            "ranks": task.ranks,
        }
        return Model(
            {"kind": "learner", **stamp(task.observation), **about}, arrays_of(self.network)
        )

    @classmethod
    def player_of(
        cls, model: Model, observation: Observation, sample: bool, code: Mapping[str, Code]
    ) -> object:
        """Make the player of what `model()` gave. `load_player` calls it."""
        about = model.architecture
        task = Task(
            settings=cls.Settings.model_validate(about["settings"]),
            observation=observation,
            episode=about["episode"],
            ranks=about.get("ranks"),
            rules=Rules(**about["rules"]),
            inputs=Inputs.only(code),
        )
        with torch.random.fork_rng([]):  # Loading must not move the caller's random numbers.
            network = cls.make_network(task)
        try:
            network.load_state_dict({name: torch.tensor(w) for name, w in model.weights.items()})
        except RuntimeError as error:
            raise InputError(f"its weights do not fit the network of its code: {error}") from None
        player = cls.make_player(network.eval().requires_grad_(False), task, sample)
        if isinstance(player, NetworkPolicy):
            player.model = model
        return player


_USUAL_PLAYER = vars(Learner)["make_player"]


def learner_class(algorithm: str, find_code: Callable[[str], Code]) -> type[Learner]:
    """Return a shipped learner, or run and check a user's."""
    if shipped := ALGORITHMS.get(algorithm):
        return cast(type[Learner], pkgutil.resolve_name(f"{__package__}.{shipped.learner}"))
    code = find_code(algorithm)
    found = code.load()
    if not (isinstance(found, type) and issubclass(found, Learner)):
        raise InputError(f"{code.name} must be a subclass of crib_agents.training.Learner.")
    if missing := sorted(found.__abstractmethods__):
        raise InputError(f"{code.name} must define {listed(missing, 'and')}.")
    for name in ("make_network", "make_player"):
        if inspect.isfunction(inspect.getattr_static(found, name)):
            raise InputError(
                f"{name} of {code.name} must be a classmethod: playing has no learner."
            )
    if not (isinstance(found.Settings, type) and issubclass(found.Settings, Section)):
        raise InputError(f"The Settings of {code.name} must be a subclass of Learner.Settings.")
    check_choice(f"The output of {code.name}", found.output, ("values", "logits"))
    return found
