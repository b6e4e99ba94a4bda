"""The weighted mix of named players and of the learner's own past selves."""

from collections import deque
from typing import Any

import torch

from crib_agents.envs.mix import OpponentMix
from crib_agents.players.base import Player
from crib_agents.players.loading import model_player
from crib_agents.players.model_file import Model
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.schema import SELF, Config


class OpponentPool:
    def __init__(self, config: Config, inputs: Inputs) -> None:
        weights = [(name, weight) for name, weight in config.opponents.items() if weight]
        self._own_weight = sum(weight for name, weight in weights if name.lower() == SELF)
        self._named = [(inputs.player(name), x) for name, x in weights if name.lower() != SELF]
        if not config.opponents_search:
            self._named = [(player.without_search(), weight) for player, weight in self._named]
        names = (name for name, _ in weights if name.lower() != SELF)
        self._names = {player: name for (player, _), name in zip(self._named, names, strict=True)}
        self._inputs, self._snapshots = inputs, deque[Model](maxlen=config.snapshots)

    def remember(self, model: Model) -> None:
        if self._own_weight:
            self._snapshots.append(model)

    def mix(self, seed: int) -> OpponentMix:
        """Return the opponents for one round.

        With no snapshots, the share of `self` is left for the learner to play both seats.
        """
        for player, _ in self._named:
            player.forget()  # The last round's games are left unfinished.
        snapshots = self._snapshots
        selves = [(self._player(model), self._own_weight / len(snapshots)) for model in snapshots]
        return OpponentMix(self._named + selves, 0 if selves else self._own_weight, seed)

    def _player(self, model: Model) -> Player:
        samples = model.architecture.get("output") != "values"
        # Only the code that the config names: a checkpoint may come from anyone.
        return model_player(model, samples, self._inputs.codes).without_search().named(SELF)

    def name_of(self, player: Player) -> str:
        """Return an opponent's name in the config, or else its own."""
        return self._names.get(player, player.name)

    def without_search(self) -> list[str]:
        """Return the names of the opponents that search in a match, and not here."""
        return [
            name
            for fast, name in self._names.items()
            if self._inputs.player(name).slow and not fast.slow
        ]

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
