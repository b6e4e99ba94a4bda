"""A network in an ONNX file, as a player."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.policy.function import Policy
from crib_agents.players.policy.model import check_can_sample
from crib_agents.players.policy.observation import observation_of_size, stamped_observation
from crib_agents.players.policy.onnx_file import OnnxModel
from crib_agents.players.probes import probe_views
from crib_agents.support.user_code.naming import Code
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError, listed
from crib_env.observations.observation import Observation

_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}


def onnx_player(model: OnnxModel, sample: bool, code: Mapping[str, Code]) -> Player:
    """Return an ONNX model as a player.

    The model takes observations, and may take masks. It gives 28 scores for each, or an action.
    """
    session, about = _open(model.content), model.architecture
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
    networks = [_Session(session, inputs + masks, each.name) for each in scores or actions]
    if scores:
        policy = _scoring_policy(networks, observation, sample, model)
    else:
        policy = Policy(networks[0], observation, "actions")
    policy.threadsafe = not code
    return policy


def _scoring_policy(
    networks: list["_Session"], observation: Observation, sample: bool, model: OnnxModel
) -> Policy:
    """Return a policy from the output that scores the actions.

    A file does not say what its numbers are, so they are looked at in some positions.
    """
    vectors, masks = observation.observe(probe_views().copy())
    answers = {each: np.where(masks, each(vectors, masks), -np.inf) for each in networks}
    # An output that only hands the mask back says nothing.
    telling = [each for each in networks if (answers[each][masks == 1] != 1).any()] or networks
    network, *others = telling
    if any(
        (answers[each].argmax(1) != answers[network].argmax(1)).mean() > 0.05 for each in others
    ):
        raise InputError(
            f"its outputs {listed((each.output for each in telling), 'and')} choose different "
            "actions. Which is the policy? Export that one alone, or wrap the file in a Policy"
        )
    if not sample:
        return Policy(network, observation, "values")
    scores = network(vectors, masks).astype(np.float64)
    sums = np.stack([scores.sum(axis=1), np.where(masks, scores, 0).sum(axis=1)])
    legal = scores[masks == 1]
    if not ((legal >= 0) & (legal <= 1 + 1e-3)).all() or not legal.any():
        return Policy(network, observation, "logits")
    if np.isclose(sums, 1, atol=1e-2).all(axis=1).any() or (
        model.has_softmax and sums.max() < 1.01
    ):
        return Policy(partial(_logarithms, network), observation, "logits")
    if model.architecture:  # It is ours, and says that they are logits.
        return Policy(network, observation, "logits")
    raise InputError(
        "its outputs lie between 0 and 1, and do not sum to 1. Are they logits or probabilities? "
        "Wrap the file in a Policy, and say which as its output"
    )


def _logarithms(network: "_Session", observations: Array, masks: Array) -> Array:
    """Return a network's probabilities as logits.

    A softmax may round every legal action to 0, and they are then equally likely.
    """
    return np.asarray(np.log(np.maximum(network(observations, masks), 1e-300, dtype=np.float64)))


def _open(content: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A match has its own threads.
    options.log_severity_level = 4  # Its errors are raised as well as logged.
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower class.
        raise InputError(f"it is damaged, or is not an ONNX model: {error}") from None


class _Session:
    def __init__(self, session: Any, inputs: list[Any], output: str) -> None:
        self._session, self._inputs, self.output = session, inputs, output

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
        answer = np.asarray(self._session.run([self.output], feed)[0])
        return answer.reshape(-1) if answer.size == len(arrays[0]) else answer
