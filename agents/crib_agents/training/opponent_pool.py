"""The weighted mix of named players and of the learner's own past selves."""

from collections import deque
from collections.abc import Callable
from typing import Any

import torch

from crib_agents.envs.mix import OpponentMix
from crib_agents.players.base import Player
from crib_agents.players.formats.migrations import migrate_architecture
from crib_agents.players.formats.model_file import Model
from crib_agents.players.names import model_player
from crib_agents.training.config import SELF, Config


class OpponentPool:
    def __init__(self, config: Config, load: Callable[[str], Player]) -> None:
        weights = [(name, weight) for name, weight in config.opponents.items() if weight]
        self._own_weight = sum(weight for name, weight in weights if name.lower() == SELF)
        self._named = [
            (load(name).without_search(), weight)
            for name, weight in weights
            if name.lower() != SELF
        ]
        self._snapshots = deque[Model](maxlen=config.snapshots)

    def remember(self, model: Model) -> None:
        if self._own_weight:
            self._snapshots.append(model)

    def mix(self, seed: int) -> OpponentMix:
        """With no snapshots, the share of `self` is left for the learner to play both seats."""
        selves = [
            (
                model_player(model, sample=True).without_search(),
                self._own_weight / len(self._snapshots),
            )
            for model in self._snapshots
        ]
        return OpponentMix(self._named + selves, 0 if selves else self._own_weight, seed)

    def state(self) -> list[dict[str, Any]]:
        return [
            {
                "architecture": model.architecture,
                "weights": {name: torch.tensor(array) for name, array in model.weights.items()},
            }
            for model in self._snapshots
        ]

    def restore(self, state: list[dict[str, Any]]) -> None:
        self._snapshots.clear()
        for model in state:
            weights = {name: tensor.numpy() for name, tensor in model["weights"].items()}
            self._snapshots.append(Model(migrate_architecture(model["architecture"], 1), weights))
