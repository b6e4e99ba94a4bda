"""What the training loop asks of an algorithm."""

from typing import Any, Protocol

import numpy as np
import torch

from crib_agents.envs.mix import OpponentMix
from crib_agents.players.formats.model_file import Model
from crib_env.engine.rows import Array
from crib_env.errors import InputError


class Learner(Protocol):
    """A round depends only on the state, the seed and the opponents, so a run resumes exactly."""

    games: int  # How many are played side by side, for the opponents to share.
    round_steps: int

    def learn(
        self, seed: int, opponents: OpponentMix, done: float, share: float
    ) -> dict[str, float]:
        """Learn for one round, the `share` of the run that follows `done`. Returns its metrics."""

    def model(self) -> Model: ...

    def state(self) -> dict[str, Any]:
        """Tensors and plain containers, so that it loads without running code."""

    def restore(self, state: dict[str, Any]) -> None: ...


def find_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise InputError(f'Cannot use the device "{name}": {reason}. Try device=cpu.') from None
    return torch.device(name)


def layer_weights(name: str, *modules: torch.nn.Module) -> dict[str, Array]:
    """Copies of the linear layers in `modules`, named as a `Network` reads them."""
    parts = (part for module in modules for part in module.modules())
    layers = [part for part in parts if isinstance(part, torch.nn.Linear)]
    return {
        f"{name}.{depth}.{kind}": np.array(tensor.detach().cpu().numpy())
        for depth, layer in enumerate(layers)
        for kind, tensor in layer.named_parameters()
    }
