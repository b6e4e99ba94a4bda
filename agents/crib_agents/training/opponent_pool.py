"""The weighted mix of named players and of the learner's own past selves."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from crib_agents.envs.seat import Seating
from crib_agents.players.base import Player
from crib_agents.players.formats.model_file import Model
from crib_agents.players.names import model_player
from crib_agents.players.value.player import ValuePlayer
from crib_agents.training.config import SELF, Config


class OpponentPool:
    def __init__(self, config: Config, load: Callable[[str], Player]) -> None:
        weights = [(name, weight) for name, weight in config.opponents.items() if weight]
        self._own_weight = sum(weight for name, weight in weights if name.lower() == SELF)
        self._named = [
            (_sparring(load(name)), weight) for name, weight in weights if name.lower() != SELF
        ]
        self._snapshots = deque[Model](maxlen=config.snapshots)

    def remember(self, model: Model) -> None:
        if self._own_weight:
            self._snapshots.append(model)

    def seating(self, games: int, seed: int) -> Seating:
        """Share the games out by weight. `seed` rounds, so a small share is met now and then.

        With no snapshots, the share of `self` is left over, for the learner to play both seats.
        """
        mix = self._named + [
            (_sparring(model_player(model, sample=True)), self._own_weight / len(self._snapshots))
            for model in self._snapshots
        ]
        ends = np.cumsum(
            [*(weight for _, weight in mix), 0 if self._snapshots else self._own_weight]
        )
        ends = games * (ends / ends[-1]) + np.random.default_rng(seed).uniform(0, 0.999)
        counts = np.diff(ends[:-1].astype(int), prepend=0).tolist()
        return [(player, count) for (player, _), count in zip(mix, counts, strict=True) if count]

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
            self._snapshots.append(Model(model["architecture"], weights))


def _sparring(player: Player) -> Player:
    """Search is too slow to learn against."""
    if isinstance(player, ValuePlayer):
        player.searches = False
    return player
