"""MaskablePPO, a round at a time."""

import sys
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from crib_agents.arena.collect import Collection, read_collection
from crib_agents.players.model_file import Model
from crib_agents.players.policy.model import policy_model
from crib_agents.players.policy.observation import load_observation
from crib_agents.players.probes import observation_digest
from crib_agents.support.machine import check_memory
from crib_agents.training.config.schema import PPOSection
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.imitation import imitate
from crib_agents.training.learners.networks import ACTIVATIONS, layer_weights
from crib_agents.training.learners.task import Round, Task
from crib_agents.training.vec_env import CribVecEnv
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError
from crib_env.observations.version_1 import BOARD, CARDS, DISCARD_VALUE, FEATURES, HAND


class Trunk(BaseFeaturesExtractor):
    """What the policy's layers and the value's both read.

    That is some `columns` of the observation, or what the user's own network makes of them.
    """

    columns: torch.Tensor

    def __init__(self, task: Task, start: Model | None = None) -> None:
        columns, own = _columns(task, start), task.settings.network
        network, width = _own_network(task) if own else (None, len(columns))
        super().__init__(spaces.Box(*task.observation.bounds()), width)
        self.register_buffer("columns", torch.as_tensor(columns))
        self.own = network

    def forward(self, observations: torch.Tensor) -> Any:
        read = observations.index_select(1, self.columns)
        if self.own is None:
            return read
        return self.own(torch.zeros_like(observations).index_copy(1, self.columns, read))


def _columns(task: Task, start: Model | None) -> Array:
    """Return the entries of the observation that are read, int64[n]."""
    entries = np.arange(task.observation.size)
    skipped = np.zeros(len(entries), bool)
    if task.observation is FEATURES and not task.settings.network:
        # The features say all that matters of the cards, in fewer entries.
        skipped[HAND:DISCARD_VALUE] = True
    if task.observation in (CARDS, FEATURES) and task.episode != "game":
        # A deal starts from 0-0. A network that read the board would meet real scores untrained.
        skipped[BOARD:HAND] = True
    if start and not task.settings.network:
        skipped &= ~start.weights["policy.0.weight"].any(axis=0)
    return entries[~skipped]


def _own_network(task: Task) -> tuple[nn.Module, int]:
    """Return the user's network, and how many features it gives."""
    name, size = task.settings.network, task.observation.size
    maker = task.inputs.code(name).load()
    network = maker(size) if callable(maker) and not isinstance(maker, nn.Module) else None
    if not isinstance(network, nn.Module):
        raise InputError(
            f"{name} must be a class or a function that takes the size of an observation, and "
            "makes a torch module."
        )
    with torch.no_grad():
        shape: Any = getattr(network.eval()(torch.zeros(2, size)), "shape", ())
    if len(shape) != 2 or shape[0] != 2:
        raise InputError(f"{name} must give one tensor of shape (n, features), for n observations.")
    return network, shape[1]


def start_model(task: Task) -> Model | None:
    if not (name := task.settings.start):
        return None
    model = getattr(task.inputs.player(name), "model", None)
    if not isinstance(model, Model):
        raise InputError(
            f"ppo.start must be a policy network, and {name} is not. To start from its play, "
            "give ppo.imitate a file from crib collect."
        )
    about = model.architecture
    if (about["kind"] == "learner") != bool(task.settings.network):
        raise InputError(f"ppo.network must be as it was when {name} was trained.")
    if about["observation"] != task.observation.name:
        raise InputError(f"To start from {name}, give observation={about['observation']}.")
    codes = bundle.codes if (bundle := task.inputs.player(name).bundle) else {}
    if about["observation"] in codes:
        then = observation_digest(
            load_observation(about["observation"], codes.__getitem__), task.ranks
        )
        if then != observation_digest(task.observation, task.ranks):
            raise InputError(f"{about['observation']} has changed since {name} was trained.")
    return model


def policy_shape(settings: PPOSection, start: Model | None) -> tuple[list[int], str]:
    """Return the widths of the policy's layers, and their activation."""
    if start is None or settings.network:
        return settings.policy_layers, "relu"
    hidden = range(len(start.weights) // 2 - 1)
    widths = [len(start.weights[f"policy.{depth}.bias"]) for depth in hidden]
    return widths, start.architecture["activation"]


def copy_start(start: Model, network: Any) -> None:
    """Copy the starting model into `network`: a trunk, then linear layers and activations."""
    weights = {name: torch.tensor(array) for name, array in start.weights.items()}
    if start.architecture["kind"] == "policy":
        columns = network[0].columns.cpu()
        weights["policy.0.weight"] = weights["policy.0.weight"][:, columns]
        weights = {
            f"{2 * int(depth) + 1}.{kind}": weights[name]
            for name in weights
            for _, depth, kind in [name.split(".")]
        }
    try:
        network.load_state_dict(weights | {"0.columns": network[0].columns})
    except RuntimeError:
        raise InputError(
            "ppo.start has other layers: give the ppo.network and ppo.policy_layers that it had."
        ) from None


class PPOLearner(Learner):
    Settings, output = PPOSection, "logits"
    # `state` saves what changes of these.
    transient = "network", "_demonstrations", "_env", "_ppo", "_trunk"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        ppo: PPOSection = task.settings
        self._rollout = ppo.envs * ppo.n_steps
        self.round_steps = self._rollout * -(-task.round_steps // self._rollout)
        held = 8 * self._rollout * (task.observation.size + ACTIONS)  # float32, and one copy.
        check_memory("A rollout", held, "Lower ppo.envs or ppo.n_steps.")
        start, self._demonstrations = start_model(task), _demonstrations(task)
        layers, self._activation = policy_shape(ppo, start)
        self._env = CribVecEnv(ppo.envs, "random", **task.env_options)
        self._ppo = MaskablePPO(
            "MlpPolicy",
            self._env,
            n_steps=ppo.n_steps,
            batch_size=ppo.batch_size,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip_range,
            ent_coef=ppo.entropy,
            policy_kwargs={
                "net_arch": {"pi": layers, "vf": ppo.value_layers},
                "activation_fn": ACTIVATIONS[self._activation],
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
                "features_extractor_class": lambda _space: Trunk(task, start),
                "ortho_init": not ppo.network,  # It would overwrite the user's own first weights.
            },
            seed=task.seed % 2**32,
            device=task.device,
            stats_window_size=2_000,
        )
        self._ppo.set_logger(Logger(None, []))
        policy = self._ppo.policy
        self._trunk: Any = policy.features_extractor
        self.network = nn.Sequential(
            self._trunk, *policy.mlp_extractor.policy_net, policy.action_net
        )
        if start:
            copy_start(start, self.network)

    @classmethod
    def make_network(cls, task: Task) -> nn.Module:
        """Make the part of the policy that plays, as `__init__` finds it inside MaskablePPO."""
        network = nn.Sequential(trunk := Trunk(task))
        inputs = trunk.features_dim
        for width in task.settings.policy_layers:
            network.extend([nn.Linear(inputs, inputs := width), nn.ReLU()])
        return network.append(nn.Linear(inputs, ACTIONS))

    def begin(self) -> dict[str, float]:
        if (data := self._demonstrations) is None:
            return {}
        self._demonstrations = None
        return imitate(self.network, data, self.settings.imitation_epochs, self.task.device)

    def learn(self, round: Round) -> dict[str, float]:
        ppo = self._ppo

        def annealed(_: float) -> float:
            gone = round.progress + round.share * (ppo.num_timesteps - self._rollout) / round.steps
            return float(self.settings.learning_rate * (1 - gone))

        ppo.lr_schedule = annealed
        self._env.seed(round.seed)
        self._env.opponent = round.opponents
        ppo.learn(round.steps, log_interval=sys.maxsize)  # A dump would clear the metrics.
        metrics = {name: float(value) for name, value in ppo.logger.name_to_value.items()}
        del metrics["train/n_updates"]
        if not np.isfinite(metrics["train/explained_variance"]):  # The returns were all equal.
            del metrics["train/explained_variance"]
        if ppo.ep_info_buffer:
            metrics["train/mean_return"] = np.mean([end["r"] for end in ppo.ep_info_buffer]).item()
        return metrics

    def model(self) -> Model:
        if self.settings.network:
            return super().model()
        weights, observation = layer_weights("policy", self.network), self.task.observation
        first = weights["policy.0.weight"]
        whole = weights["policy.0.weight"] = np.zeros((len(first), observation.size), np.float32)
        whole[:, self._trunk.columns.cpu().numpy()] = first
        plain = policy_model(weights, observation, self._activation)
        return plain if self._plays_as(plain) else super().model()

    def state(self) -> dict[str, Any]:
        policy = self._ppo.policy
        own = {"policy": policy.state_dict(), "optimizer": policy.optimizer.state_dict()}
        return super().state() | own

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._demonstrations = None
        self._ppo.policy.load_state_dict(state["policy"])
        self._ppo.policy.optimizer.load_state_dict(state["optimizer"])


def _demonstrations(task: Task) -> Collection | None:
    if not (name := task.settings.imitate):
        return None
    with task.inputs.open(name) as file:
        data = read_collection(file, name)
    data.check_observation(task.observation, name)
    return data
