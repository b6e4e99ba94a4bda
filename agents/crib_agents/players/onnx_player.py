"""A network in an ONNX file, as a player."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.formats.onnx_file import OnnxModel
from crib_agents.players.observing import observation_of_size, stamped_observation
from crib_agents.players.policy import Policy
from crib_agents.players.policy_model import check_can_sample
from crib_agents.support.user_code import Code
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError

_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}


def onnx_player(model: OnnxModel, sample: bool, code: Mapping[str, Code]) -> Player:
    """It takes observations, and may take masks. It gives 28 scores for each, or an action."""
    session, about = model
    masks = [each for each in session.get_inputs() if each.shape[1:] == [ACTIONS]][-1:]
    masks = masks if len(session.get_inputs()) > 1 else []
    inputs = [each for each in session.get_inputs() if each.name not in [m.name for m in masks]]
    if len(inputs) != 1 or len(inputs[0].shape) != 2:
        raise InputError(
            "it must take observations of shape (n, size), and at most masks of shape (n, 28) "
            "besides. Wrap any other network in a Policy"
        )
    size = inputs[0].shape[1]
    observation = stamped_observation(about, code) if about else observation_of_size(size)
    scores = [each for each in session.get_outputs() if each.shape[1:] == [ACTIONS]]
    actions = [each for each in session.get_outputs() if "int" in each.type]
    if not scores and (sample or not actions):
        raise InputError(f"none of its outputs has shape (n, {ACTIONS})")
    if sample:
        check_can_sample(about)
    network = _Session(session, inputs + masks, (scores or actions)[0].name)
    policy = Policy(network, observation, ("values", "logits")[sample] if scores else "actions")
    policy.threadsafe = not code
    return policy


class _Session:
    def __init__(self, session: Any, inputs: list[Any], output: str) -> None:
        self._session, self._inputs, self._output = session, inputs, output

    def __deepcopy__(self, _: object) -> "_Session":
        return self  # It never changes, and onnxruntime cannot copy it.

    def __call__(self, observations: Array, masks: Array) -> Array:
        # Many files are exported for the one size of batch that their example had.
        size, rows = self._inputs[0].shape[0], len(masks)
        if not isinstance(size, int):
            return self._run(observations, masks)
        batches = np.resize(np.arange(rows), (-(-rows // size), size))
        return np.concatenate([self._run(observations[at], masks[at]) for at in batches])[:rows]

    def _run(self, *arrays: Array) -> Array:
        feed = {
            each.name: array.astype(_TYPES.get(each.type, each.type[7:-1]), copy=False)
            for each, array in zip(self._inputs, arrays, strict=False)
        }
        answer = np.asarray(self._session.run([self._output], feed)[0])
        return answer.reshape(-1) if answer.size == len(arrays[0]) else answer
