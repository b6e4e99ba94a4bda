"""What PPO's networks read, and the model that they may start from."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from crib_agents.players.formats.model_file import Model
from crib_agents.players.observing import load_observation
from crib_agents.players.probes import observation_digest
from crib_agents.training.config import PPOSection
from crib_agents.training.task import Task
from crib_env.engine.rows import Array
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
    """int64[n]: the entries of the observation that are read."""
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
    """The network, and how many features it gives."""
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
    """The widths of the policy's layers, and their activation."""
    if start is None or settings.network:
        return settings.policy_layers, "relu"
    hidden = range(len(start.weights) // 2 - 1)
    widths = [len(start.weights[f"policy.{depth}.bias"]) for depth in hidden]
    return widths, start.architecture["activation"]


def copy_start(start: Model, network: Any) -> None:
    """`network` is a trunk, then linear layers with activations between them."""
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
