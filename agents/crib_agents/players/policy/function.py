"""A user's batched function as a player."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.policy.observation import load_observation
from crib_agents.players.sampling import can_choose, choice_probabilities, choose
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import IllegalMove, InputError, check_choice, whole_number
from crib_env.moves import why_illegal
from crib_env.observations.masks import action_masks, allowed
from crib_env.observations.observation import Observation
from crib_env.view import Views

OUTPUTS = ("actions", "values", "logits", "probabilities")


class Memory:
    """An array for each episode id. `start` is that of a new episode, or a size for zeros."""

    def __init__(self, start: Any) -> None:
        if isinstance(start, Integral):
            start = np.zeros(whole_number("memory", start, 1), np.float32)
        self._start = np.array(start)
        self._kept: dict[int, Array] = {}

    def recall(self, episode_ids: Array) -> Array:
        """Return these episodes' memories, as a fresh array with a row for each."""
        return np.stack([self._kept.get(each, self._start) for each in episode_ids.tolist()])

    def keep(self, episode_ids: Array, memory: Array) -> None:
        if memory.shape != (shape := (len(episode_ids), *self._start.shape)):
            raise InputError(f"A memory must keep its shape, {shape}, not become {memory.shape}.")
        self._kept.update(zip(episode_ids.tolist(), map(np.copy, memory), strict=True))

    def forget(self, episode_ids: Iterable[int] | None) -> None:
        for each in list(self._kept) if episode_ids is None else episode_ids:
            self._kept.pop(int(each), None)


class Policy(Player):
    """Any batched function as a player: `fn(observations, masks)`.

    Observations are float32[n, size] and masks int8[n, 28], as the environments give them.
    `output` says what `fn` returns: `actions`, int[n]; `values`, float[n, 28], of which the best
    legal one is taken; or `logits` or `probabilities`, float[n, 28], which are sampled among the
    legal actions by each view's seed.

    With `memory`, an array for one new episode or a size for zeros, it is called as
    `fn(observations, masks, memory)` and returns its output and the new memory, a row for each
    observation. It is then never shown a move that has only one legal action.

    `fingerprint` is text that changes when the play does, such as a hash of the weights.
    """

    threadsafe = False

    def __init__(
        self,
        fn: Callable[..., Any],
        observation: str | Observation = "cards",
        output: str = "actions",
        *,
        memory: Any = None,
        fingerprint: str | None = None,
    ) -> None:
        if not callable(fn):
            raise InputError(f"A Policy needs a function of observations and masks, not {fn!r}.")
        check_choice("output", output, OUTPUTS)
        self.name = getattr(fn, "__name__", "policy").strip("<>")
        self._fn, self._observation, self._output = fn, load_observation(observation), output
        self._temperature = float(output in ("logits", "probabilities"))
        self._memory = None if memory is None else Memory(memory)
        self.has_memory, self._fingerprint = memory is not None, fingerprint

    @property
    def gives_probabilities(self) -> bool:
        return self._output != "actions"

    def moves(self, views: Array) -> Array:
        scores, masks = self._scores(views, remember=True)
        return choose(views, scores, masks, self._temperature)

    def action_probabilities(self, views: Array) -> Array:
        return choice_probabilities(*self._scores(views, remember=False), self._temperature)

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:
        if self._memory:
            self._memory.forget(episode_ids)

    def fingerprint(self) -> str | None:
        return self._fingerprint

    def _scores(self, views: Array, remember: bool) -> tuple[Array, Array]:
        """Return the scores to choose by, float64[n, 28], and the masks."""
        if self._memory is None:
            vectors, masks = self._observation.observe(views)
            return self._read(self._fn(vectors, masks.copy()), views, masks), masks
        masks, scores = action_masks(views), np.zeros((len(views), ACTIONS))
        # In order of id, since neighbours in a match share their cards.
        order = views["episode_id"].argsort(kind="stable")
        if len(order := order[masks[order].sum(axis=1) > 1]):
            asked = views.take(order)
            ids, vectors = asked["episode_id"], self._observation.observe(asked)[0]
            answer = self._fn(vectors, masks[order], self._memory.recall(ids))
            if not (isinstance(answer, tuple) and len(answer) == 2):
                raise InputError(f"{self.name} must return its {self._output} and its new memory.")
            if isinstance(answer[1], tuple):
                raise InputError(
                    f"{self.name} must return its memory as one array with a row for each "
                    "observation. For an LSTM, stack h and c along axis 1."
                )
            scores[order] = self._read(answer[0], asked, masks[order])
            if remember:
                self._memory.keep(ids, self._as_array(answer[1]))
        return scores, masks

    def _read(self, answer: Any, views: Array, masks: Array) -> Array:
        if (
            isinstance(answer, tuple)
            and answer
            and np.ndim(answer[0]) > (self._output != "actions")
        ):
            raise InputError(
                f"{self.name} returned a tuple, as model.predict does. Return only the "
                f"{self._output}, as in model.predict(...)[0]."
            )
        array = self._as_array(answer)
        if self._output == "actions":
            return np.asarray(np.eye(ACTIONS)[self._checked_actions(array, views, masks)])
        if array.shape != masks.shape or array.dtype.kind not in "biuf":
            raise InputError(
                f"{self.name} must return {ACTIONS} {self._output} for each observation, shape "
                f"{masks.shape}, not {array.dtype} of shape {array.shape}."
            )
        scores = array.astype(np.float64, order="C")
        if self._output == "probabilities":
            with np.errstate(divide="ignore", invalid="ignore"):
                scores = np.log(scores)
        if not can_choose(scores, masks):
            raise InputError(
                f"{self.name} gave {self._output} that choose no legal action: they rule out "
                "every one, or hold a NaN, an infinity or a negative probability."
            )
        return scores

    def _as_array(self, answer: Any) -> Array:
        try:
            return np.asarray(answer)
        except (ValueError, TypeError, RuntimeError) as error:  # The last two are torch's.
            kind = type(answer).__name__
            raise InputError(f"{self.name} returned a {kind} that is no array: {error}") from None

    def _checked_actions(self, actions: Array, views: Array, masks: Array) -> Array:
        if actions.shape != (len(views),) or actions.dtype.kind not in "iu":
            hint = ' For logits, give output="logits".' * (actions.shape == masks.shape)
            raise InputError(
                f"{self.name} must return one whole number for each observation, shape "
                f"({len(views)},), not {actions.dtype} of shape {actions.shape}.{hint}"
            )
        actions = actions.astype(np.int64)
        if not (legal := allowed(masks, actions)).all():
            at = int(legal.argmin())
            reason = why_illegal(Views(views)[at], int(actions[at]))
            raise IllegalMove(f"{self.name} ignored its mask. {reason}")
        return actions
