"""torch networks as stored weights, and as players."""

import logging
import warnings
from typing import Any

import numpy as np
import torch
from torch import nn

from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.onnx_file import INPUT
from crib_agents.players.policy import Policy
from crib_env.engine.rows import Array
from crib_env.observations.observation import Observation

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}


class NetworkPolicy(Policy):
    """A network from observations to a score for each action, as a player."""

    model: Model  # That the network was loaded from.

    def __init__(self, network: nn.Module, observation: Observation, sample: bool) -> None:
        super().__init__(self._forward, observation, "logits" if sample else "values")
        self.name, self._network = type(network).__name__, network

    def _forward(self, observations: Array, _masks: Array) -> Any:
        return self._network(torch.from_numpy(observations))

    def to_onnx(self) -> Any:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):  # Of torch's own insides.
            program = torch.onnx.export(
                self._network,
                (torch.zeros(2, self._observation.size),),
                input_names=[INPUT],
                output_names=[self.model.architecture["output"]],
                dynamic_shapes=({0: "n"},),
                verbose=False,
            )
        assert program
        proto = program.model_proto
        for node in proto.graph.node:
            del node.metadata_props[:]  # Tracebacks, with the paths of this machine.
        return proto


def plain_activation(network: nn.Module) -> str | None:
    """If the network is only linear layers with one activation between them, that one's name."""
    if type(network) is not nn.Sequential or len(network) % 2 == 0:
        return None
    layers = list(network)
    if any(type(layer) is not nn.Linear or layer.bias is None for layer in layers[::2]):
        return None
    between = {type(layer) for layer in layers[1::2]}
    return next((name for name, kind in ACTIVATIONS.items() if between <= {kind}), None)


def layer_weights(name: str, network: nn.Module) -> dict[str, Array]:
    """Copies of the linear layers of `network`, named as a `Network` reads them."""
    parts = network.named_modules(remove_duplicate=False)  # A layer may be used twice.
    layers = [part for _, part in parts if isinstance(part, nn.Linear)]
    return {
        f"{name}.{depth}.{kind}": _array(getattr(layer, kind).float())
        for depth, layer in enumerate(layers)
        for kind in ("weight", "bias")
    }


def arrays_of(network: nn.Module) -> dict[str, Array]:
    """Copies of its parameters and buffers."""
    return {name: _array(tensor) for name, tensor in network.state_dict().items()}


def _array(tensor: torch.Tensor) -> Array:
    tensor = tensor.detach().cpu()
    return np.array((tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy())
