"""Players that choose actions from observations: a user's function, or a trained network."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.network import Network
from crib_env import observation as observations
from crib_env.checks import why_illegal
from crib_env.engine.chance import fold_in, uniform
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import IllegalMove, InputError, check_choice, check_version
from crib_env.view import unpack_views


class Policy(Player):
    """Any batched function as a player: `fn(observations, masks)` returns `actions`, int[n].

    Observations are float32[n, size] and masks int8[n, 28], as the environments give them.
    """

    threadsafe = False

    def __init__(self, fn: Callable[[Array, Array], Any], observation: str = "cards") -> None:
        if not callable(fn):
            raise InputError(f"A Policy needs a function of observations and masks, not {fn!r}.")
        check_choice("observation", observation, observations.SIZES)
        self.name = getattr(fn, "__name__", "policy").strip("<>")
        self._fn, self._observation = fn, observation

    def moves(self, views: Array) -> Array:
        vectors, masks = observations.observe(views, self._observation)
        actions = np.asarray(self._fn(vectors, masks.copy()))
        if actions.shape != (len(views),) or actions.dtype.kind not in "iu":
            raise InputError(
                f"{self.name} must return one whole number for each observation, shape "
                f"({len(views)},), not {actions.dtype} of shape {actions.shape}."
            )
        actions = actions.astype(np.int64)
        legal = observations.allowed(masks, actions)
        if not legal.all():
            at = int(legal.argmin())
            reason = why_illegal(unpack_views(views[at : at + 1])[0], int(actions[at]))
            raise IllegalMove(f"{self.name} ignored its mask. {reason}")
        return actions


class PolicyModel(Player):
    """A trained network of action logits. It takes its best move, or samples."""

    def __init__(self, model: Model, sample: bool = False) -> None:
        self.name, self._sample = "model", sample
        about = model.architecture
        self._observation = about.get("observation", "")
        check_choice("The observation", self._observation, observations.SIZES)
        check_version("its observation", about.get("observation_version"), observations.VERSION)
        inputs = observations.SIZES[self._observation]
        activation = about.get("activation", "")
        self._network = Network(model.weights, "policy", inputs, ACTIONS, activation)

    def moves(self, views: Array) -> Array:
        vectors, masks = observations.observe(views, self._observation)
        return choose(views, self._network(vectors), masks, float(self._sample))


def policy_model(weights: dict[str, Array], observation: str, activation: str) -> Model:
    """The model that `PolicyModel` plays, from the layers `policy.0`, `policy.1`, ..."""
    architecture = {
        "kind": "policy",
        "observation": observation,
        "observation_version": observations.VERSION,
        "activation": activation,
    }
    return Model(architecture, weights)


@allocating_kernel
def choose(views: Array, values: Array, masks: Array, temperature: float) -> Array:
    """int64[n]: the best legal column of `values`, or above zero temperature a softmax sample."""
    choices = np.empty(len(views), np.int64)
    for i, view in enumerate(views):
        best, most = -1, -np.inf
        for column in range(masks.shape[1]):
            if masks[i, column]:
                value = float(values[i, column])
                if temperature:
                    value -= temperature * np.log(-np.log(uniform(fold_in(view.seed, column))))
                if value > most or best < 0:
                    best, most = column, value
        choices[i] = best
    return choices
