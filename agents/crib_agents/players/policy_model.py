"""A stored feed-forward network, with a score for each action, as a player."""

from crib_agents.players.base import Player
from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.network import Network
from crib_agents.players.sampling import (
    choice_probabilities,
    choose,
    read_seed_bits,
    with_seed_bits,
)
from crib_env.engine.rows import ACTIONS, SEED_BITS, Array
from crib_env.observations.observation import Observation
from crib_env.observations.registry import find_observation


class PolicyModel(Player):
    """It takes its best move, or samples with the scores as logits."""

    def __init__(self, model: Model, sample: bool = False) -> None:
        about = model.architecture
        self.name, self.model, self._temperature = "model", model, float(sample)
        self._seed_bits = read_seed_bits(about)
        self.observation = find_observation(
            about.get("observation"), about.get("observation_version")
        )
        inputs, activation = self.observation.size, about.get("activation", "")
        self._network = Network(model.weights, "policy", inputs, ACTIONS, activation)

    def moves(self, views: Array) -> Array:
        vectors, masks = self.observation.observe(views)
        seeded = with_seed_bits(views, self._seed_bits) if self._temperature else views
        return choose(seeded, self._network(vectors), masks, self._temperature)

    def action_probabilities(self, views: Array) -> Array:
        vectors, masks = self.observation.observe(views)
        return choice_probabilities(self._network(vectors), masks, self._temperature)


def policy_model(weights: dict[str, Array], observation: Observation, activation: str) -> Model:
    """The model that `PolicyModel` plays, from the layers `policy.0`, `policy.1`, ..."""
    architecture = {
        "kind": "policy",
        "observation": observation.name,
        "observation_version": observation.version,
        "activation": activation,
        "seed_bits": SEED_BITS,
    }
    return Model(architecture, weights)
