"""A stored feed-forward network, with a score for each action, as a player."""

from collections.abc import Mapping
from typing import Any

from crib_agents.players.base import Player
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.policy.observation import stamp
from crib_agents.players.policy.onnx_file import onnx_of_layers
from crib_agents.players.sampling import choice_probabilities, choose
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError
from crib_env.observations.observation import Observation
from crib_env.observations.registry import OBSERVATIONS


class PolicyModel(Player):
    """A player that takes its network's best move, or samples with the scores as logits."""

    def __init__(self, model: Model, observation: Observation, sample: bool = False) -> None:
        about = model.architecture
        self.name, self.model, self.observation = "model", model, observation
        self._temperature = 1.0 if sample else 0.0
        self.threadsafe = observation in OBSERVATIONS.values()  # A user's own may keep state.
        inputs, activation = observation.size, about.get("activation", "")
        self.network = Network(model.weights, "policy", inputs, ACTIONS, activation)

    def moves(self, views: Array) -> Array:
        vectors, masks = self.observation.observe(views)
        return choose(views, self.network(vectors), masks, self._temperature)

    def action_probabilities(self, views: Array) -> Array:
        vectors, masks = self.observation.observe(views)
        return choice_probabilities(self.network(vectors), masks, self._temperature)

    def to_onnx(self) -> Any:
        return onnx_of_layers(self.network, self.model.architecture["output"])


def policy_model(
    weights: dict[str, Array], observation: Observation, activation: str, output: str = "logits"
) -> Model:
    """Make the model that `PolicyModel` plays, from the layers `policy.0`, `policy.1`, ..."""
    about = {"activation": activation, "output": output}
    return Model({"kind": "policy", **stamp(observation), **about}, weights)


def check_can_sample(architecture: Mapping[str, Any]) -> None:
    if architecture.get("output") == "values":
        raise InputError("it gives values, not logits, so it has nothing to sample from")
