"""torch networks as stored weights, and as players."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from crib_agents.players.model_file import Model
from crib_agents.players.policy.function import Policy
from crib_agents.players.policy.onnx_file import INPUT
from crib_env.engine.rows import Array
from crib_env.errors import InputError
from crib_env.observations.observation import Observation

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh}
_WEIGHT_HOOKS = BasePruningMethod, SpectralNorm, WeightNorm


class NetworkPolicy(Policy):
    """A network from observations to a score for each action, as a player."""

    model: Model  # The model that the network was loaded from.

    def __init__(self, network: nn.Module, observation: Observation, sample: bool) -> None:
        super().__init__(self._forward, observation, "logits" if sample else "values")
        self.name, self.network = type(network).__name__, network

    def _forward(self, observations: Array, _masks: Array) -> Any:
        return self.network(torch.from_numpy(observations))

    def to_onnx(self) -> Any:
        try:
            with _quietly():
                program = torch.onnx.export(
                    self.network,
                    (torch.zeros(2, self._observation.size),),
                    input_names=[INPUT],
                    output_names=[self.model.architecture["output"]],
                    dynamic_shapes=({0: "n"},),
                    verbose=False,
                )
        except Exception as error:  # torch raises many kinds, by the step that fails.
            reason = (str(error.__cause__ or error).strip().splitlines() or [repr(error)])[0]
            raise InputError(
                f"torch cannot export the network of {self.name}: {reason[:200].rstrip('.')}. It "
                "still plays as it is, and crib collect can save its choices for a plain network."
            ) from None
        assert program
        proto = program.model_proto
        for node in proto.graph.node:
            del node.metadata_props[:]  # Tracebacks, with the paths of this machine.
        return proto


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence torch's exporter, which warns, logs and prints of its own insides."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(level)


def mlp(sizes: list[int]) -> nn.Sequential:
    """Make linear layers of these sizes, with ReLUs between them. At first it gives zeros."""
    network = nn.Sequential()
    for before, after in pairwise(sizes[:-1]):
        network.extend([nn.Linear(before, after), nn.ReLU(inplace=True)])
    last = nn.Linear(sizes[-2], sizes[-1])
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return network.append(last)


def has_bfloat16(device: torch.device) -> bool:
    """Tell whether the device has bfloat16, which halves the time. Emulating it is slow."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    has_it = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return device.type == "cpu" and bool(has_it)


def network_of(weights: dict[str, Array], name: str) -> nn.Sequential:
    """Make an `mlp` of the stored layers `NAME.0`, `NAME.1` and so on."""
    depths = range(sum(key.startswith(f"{name}.") for key in weights) // 2)
    shapes = [weights[f"{name}.{depth}.weight"].shape for depth in depths]
    network = mlp([shapes[0][1], *(outputs for outputs, _ in shapes)])
    for depth in depths:
        for kind, tensor in network[2 * depth].named_parameters():
            tensor.data = torch.tensor(weights[f"{name}.{depth}.{kind}"])
    return network


def plain_activation(network: nn.Module) -> str | None:
    """Return the activation's name, if the network is only linear layers with it between them."""
    if type(network) is not nn.Sequential or len(network) % 2 == 0:
        return None
    layers = list(network)
    if any(type(layer) is not nn.Linear or layer.bias is None for layer in layers[::2]):
        return None
    if any(map(_has_own_hooks, network.modules())):
        return None
    between = {type(layer) for layer in layers[1::2]}
    return next((name for name, kind in ACTIVATIONS.items() if between <= {kind}), None)


def _has_own_hooks(module: nn.Module) -> bool:
    """Whether a hook or a replaced `forward` may change what a module gives.

    A hook may matter only in rare positions. Those of torch that set a weight are harmless.
    """
    hooks = *module._forward_pre_hooks.values(), *module._forward_hooks.values()
    return "forward" in vars(module) or not all(isinstance(hook, _WEIGHT_HOOKS) for hook in hooks)


@contextmanager
def playing(network: nn.Module) -> Iterator[None]:
    """Put a network in the mode in which it plays, and then each of its parts back in its own."""
    modes = {module: module.training for module in network.modules()}
    try:
        network.eval()
        yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def outputs_of(network: nn.Module, observations: Array) -> Array:
    """Return what a network gives as it plays, for float32[n, size]."""
    weights = next(network.parameters(), torch.zeros(0))
    inputs = torch.tensor(observations, device=weights.device)
    if type(network) is nn.Sequential and type(network[0]) is nn.Linear:
        inputs = inputs.to(weights.dtype)
    with torch.no_grad(), playing(network):
        return _array(torch.as_tensor(network(inputs)).float())


def gives_same(stored: Array, trained: Array) -> bool:
    """Whether two networks' outputs differ by no more than rounding, on any device."""
    finite = np.abs(trained[np.isfinite(trained)])
    rounding = 1e-5 + 2e-3 * np.percentile(finite, 50) if finite.size else 0
    same_shape = stored.shape == trained.shape
    return same_shape and np.allclose(stored, trained, 2e-3, rounding, equal_nan=True)


def layer_weights(name: str, network: nn.Module) -> dict[str, Array]:
    """Return copies of the linear layers of `network`, named as a `Network` reads them."""
    parts = network.named_modules(remove_duplicate=False)  # A layer may be used twice.
    layers = [part for _, part in parts if isinstance(part, nn.Linear)]
    return {
        f"{name}.{depth}.{kind}": _array(getattr(layer, kind).float())
        for depth, layer in enumerate(layers)
        for kind in ("weight", "bias")
    }


def arrays_of(network: nn.Module) -> dict[str, Array]:
    """Return copies of a network's parameters and buffers."""
    return {name: _array(tensor) for name, tensor in network.state_dict().items()}


def _array(tensor: torch.Tensor) -> Array:
    tensor = tensor.detach().cpu()
    return np.array((tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy())
