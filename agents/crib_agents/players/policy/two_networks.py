"""A player with one network that values each discard, and one that values each card to play."""

from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.policy.observation import stamp
from crib_agents.players.policy.onnx_file import onnx_of_two_networks
from crib_agents.players.sampling import choice_probabilities, choose
from crib_agents.players.sparse_network import SparseNetwork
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

_TEMPERATURE = 0.03  # About in points. It mixes only moves that are all but level.
_DISCARDS_AT_ONCE, _PLAYS_AT_ONCE = 64, 512  # So that their inputs stay in the cache.


class TwoNetworks(Player):
    """A value tells only how much better a move is than the others in its position."""

    def __init__(self, model: Model, sample: bool = False) -> None:
        about = model.architecture
        for key, value in stamp(CHOICES).items():
            check_choice(f"Its {key}", about.get(key), [value])
        if not (isinstance(temperature := about.get("temperature"), float) and temperature > 0):
            raise InputError("its temperature is missing or damaged")
        self.name, self.model, self._temperature = "model", model, temperature if sample else 0.0
        self._networks = [Network(model.weights, name, *sizes) for name, sizes in SIZES.items()]
        self._discard, self._play = map(SparseNetwork, self._networks)

    def values(self, views: Array) -> Array:
        """Return float32[n, 28] for VIEW[n]. Those of illegal actions are 0."""
        values = np.zeros((len(views), ACTIONS), np.float32)
        discarding = np.flatnonzero(views["phase"] == DISCARD)
        for first in range(0, len(discarding), _DISCARDS_AT_ONCE):
            rows = discarding[first : first + _DISCARDS_AT_ONCE]
            inputs = discard_inputs(views.take(rows)).reshape(-1, DISCARD_SIZE)
            values[rows, :PLAY_RANK] = self._discard(inputs).reshape(-1, PLAY_RANK)
        plays = legal_plays(views)
        for first in range(0, len(plays[0]), _PLAYS_AT_ONCE):
            rows, ranks = (each[first : first + _PLAYS_AT_ONCE] for each in plays)
            values[rows, PLAY_RANK + ranks] = self._play(play_inputs(views, rows, ranks))
        return values

    def moves(self, views: Array) -> Array:
        return choose(views, self.values(views), action_masks(views), self._temperature)

    def action_probabilities(self, views: Array) -> Array:
        return choice_probabilities(self.values(views), action_masks(views), self._temperature)

    def to_onnx(self) -> Any:
        about, (discard, play) = self.model.architecture, self._networks
        return onnx_of_two_networks(discard, play, 1 / about["temperature"], about["output"])


def two_networks_model(weights: dict[str, Array]) -> Model:
    """Make the model of the layers `discard.N` and `play.N`."""
    about = {"output": "logits", "temperature": _TEMPERATURE}
    return Model({"kind": KIND, **stamp(CHOICES), **about}, weights)
