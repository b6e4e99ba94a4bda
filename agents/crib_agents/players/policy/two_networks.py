"""A player with one network that values each discard, and one that values each card to play."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.policy.observation import stamp
from crib_agents.players.policy.onnx_file import onnx_of_two_networks
from crib_agents.players.sampling import choice_probabilities, choose
from crib_env.engine.rows import ACTIONS, DISCARD, PLAY_RANK, Array
from crib_env.errors import InputError, check_choice
from crib_env.observations.choices import (
    CHOICES,
    DISCARD_SIZE,
    PLAY_SIZE,
    discard_inputs,
    legal_plays,
    play_inputs,
)
from crib_env.observations.masks import action_masks

KIND = "two networks"
# The inputs and outputs of each network. A discard's value is its show and its play added up.
SIZES = {"discard": (DISCARD_SIZE, 2), "play": (PLAY_SIZE, 1)}

Forward = Callable[[Array], Array]  # From float32[n, inputs] to float32[n, outputs].

_TEMPERATURE = 0.03  # About in points. It mixes only moves that are all but level.
_DISCARDS_AT_ONCE, _PLAYS_AT_ONCE = 68, 1024  # So that their inputs stay in the cache.


class TwoNetworks(Player):
    """A value tells only how much better a move is than the others in its position."""

    def __init__(self, discard: Forward, play: Forward, temperature: float = 0.0) -> None:
        self.name, self._discard, self._play = "model", discard, play
        self._temperature = temperature

    def values(self, views: Array) -> Array:
        """Return float32[n, 28] for VIEW[n]. Those of illegal actions mean nothing."""
        values, discarding = np.zeros((len(views), ACTIONS), np.float32), views["phase"] == DISCARD
        rows = np.flatnonzero(discarding)
        for first in range(0, len(rows), _DISCARDS_AT_ONCE):
            part = rows[first : first + _DISCARDS_AT_ONCE]
            inputs = discard_inputs(views.take(part)).reshape(-1, DISCARD_SIZE)
            values[part, :PLAY_RANK] = np.add(*self._discard(inputs).T).reshape(-1, PLAY_RANK)
        all_rows, all_ranks = legal_plays(views)
        for first in range(0, len(all_rows), _PLAYS_AT_ONCE):
            rows, ranks = (each[first : first + _PLAYS_AT_ONCE] for each in (all_rows, all_ranks))
            values[rows, PLAY_RANK + ranks] = self._play(play_inputs(views, rows, ranks))[:, 0]
        return values

    def moves(self, views: Array) -> Array:
        return choose(views, self.values(views), action_masks(views), self._temperature)

    def action_probabilities(self, views: Array) -> Array:
        return choice_probabilities(self.values(views), action_masks(views), self._temperature)


class StoredTwoNetworks(TwoNetworks):
    """The player of a model file, which needs no torch."""

    def __init__(self, model: Model, sample: bool = False) -> None:
        about = model.architecture
        for key, value in stamp(CHOICES).items():
            check_choice(f"Its {key}", about.get(key), [value])
        if not (isinstance(temperature := about.get("temperature"), float) and temperature > 0):
            raise InputError("its temperature is missing or damaged")
        self.model = model
        self.networks = {name: Network(model.weights, name, *SIZES[name]) for name in SIZES}
        super().__init__(**self.networks, temperature=temperature if sample else 0.0)

    def to_onnx(self) -> Any:
        about = self.model.architecture
        scale = 1 / about["temperature"]
        return onnx_of_two_networks(**self.networks, scale=scale, output=about["output"])


def two_networks_model(weights: dict[str, Array]) -> Model:
    """Make the model of the layers `discard.N` and `play.N`."""
    about = {"output": "logits", "temperature": _TEMPERATURE}
    return Model({"kind": KIND, **stamp(CHOICES), **about}, weights)
