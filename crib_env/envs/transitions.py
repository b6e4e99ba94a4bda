"""Each seat's own transitions and returns, for a learner that plays both seats."""

from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np

from crib_env.engine.rows import Array
from crib_env.envs.one_pass import Step
from crib_env.errors import InputError


class Transitions(NamedTuple):
    """A row for each move. It runs to the same seat's next move, or to the episode's end."""

    observation: Array  # float32[n, size]
    action_mask: Array  # int8[n, 28]
    action: Array  # int64[n]
    seat: Array  # int64[n]
    reward: Array  # float32[n]: all that the seat earned meanwhile, on the opponent's moves too
    done: Array  # bool[n]: whether the episode ended before the seat moved again
    next_observation: Array  # float32[n, size], or zeros where it is done
    next_action_mask: Array  # int8[n, 28], likewise
    returns: Array  # float32[n]: the λ-return, or with no values the whole episode's
    advantage: Array  # float32[n]: the return less the value
    extras: dict[str, Array]  # What else was added with the move, each [n, ...]


class SeatBuffer:
    """Collects the steps of a two-seat batch, and gives them back as each seat's transitions.

    Turns do not alternate in cribbage, and a seat is paid on its opponent's moves too. So a move
    has to be linked to the same seat's next move, and not to the next step.
    """

    def __init__(self, gamma: float = 1.0, gae_lambda: float = 1.0) -> None:
        for name, share in ("gamma", gamma), ("gae_lambda", gae_lambda):
            if not (isinstance(share, int | float | np.number) and 0 <= share <= 1):
                raise InputError(f"{name} must be a number from 0 to 1, not {share!r}.")
        self._gamma, self._lambda = gamma, gae_lambda
        self._steps: list[dict[str, Array]] = []  # Each has a row for each game.
        self._names: tuple[bool, set[str]] | None = None  # Whether values come, and the extras.

    def add(
        self, before: Step, actions: Any, after: Step, values: Any = None, **extras: Any
    ) -> None:
        """Add one step: `after` is what `env.step(actions)` gave, and `before` what it gave last.

        `values`, float[n], are a critic's, for the seat to move. Each extra has a row for each
        game, such as `log_prob`. All are copied.
        """
        if before.observation is after.observation:
            raise InputError("The step before was written over. Make the env with copy=True.")
        games, names = len(before.seat), (values is not None, set(extras))
        if self._names not in (None, names) or (
            self._steps and len(self._steps[0]["seat"]) != games
        ):
            raise InputError("Every step must have the same games, values and extras as the first.")
        given = {"actions": actions, "values": np.zeros(games) if values is None else values}
        arrays = {name: np.asarray(each).copy() for name, each in (given | extras).items()}
        for name, array in arrays.items():
            if (array.shape if name in given else array.shape[:1]) != (games,):
                raise InputError(
                    f"{name} must have one entry for each game, not shape {array.shape}."
                )
        seen = {key: getattr(before, key).copy() for key in ("observation", "action_mask", "seat")}
        paid = {"rewards": after.rewards.copy(), "done": after.done.copy()}
        self._steps.append(seen | paid | {f"own {name}": x for name, x in arrays.items()})
        self._steps[-1]["waits"], self._names = np.ones(games, bool), names

    def take(self) -> Transitions:
        """Remove and return the moves whose returns are known, in the order that they were made.

        With values, those are all but each seat's latest. With none, they are the moves of
        finished episodes. The others wait for a later call.
        """
        if not (self._steps and self._names):
            raise InputError("The buffer is empty. Call add() after each step.")
        columns = {key: np.stack([step[key] for step in self._steps]) for key in self._steps[0]}
        reward, following, returns = self._link(columns, has_values=self._names[0])
        ready = columns["waits"] & ~np.isnan(returns)
        later = following[ready], np.nonzero(ready)[1]
        done = following[ready] < 0
        next_observation, next_mask = (
            columns[key][later] for key in ("observation", "action_mask")
        )
        next_observation[done] = next_mask[done] = 0
        for step, waits in zip(self._steps, columns["waits"] & ~ready, strict=True):
            step["waits"] = waits
        self._steps = list(dropwhile(lambda step: not step["waits"].any(), self._steps))
        return Transitions(
            columns["observation"][ready],
            columns["action_mask"][ready],
            columns["own actions"][ready],
            columns["seat"][ready],
            reward[ready],
            done,
            next_observation,
            next_mask,
            returns[ready],
            (returns - columns["own values"])[ready].astype(np.float32),
            {name: columns[f"own {name}"][ready] for name in sorted(self._names[1])},
        )

    def _link(self, columns: dict[str, Array], has_values: bool) -> tuple[Array, Array, Array]:
        """Return each move's reward, its seat's next step or -1, and its return or NaN.

        Each is [steps, games].
        """
        seats, values = columns["seat"], columns["own values"]
        games, by_seat = np.arange(seats.shape[1]), (seats.shape[1], 2)
        reward, returns = np.empty((2, *seats.shape), np.float32)
        following = np.empty(seats.shape, np.int64)
        # By game and seat: what is earned before its next move, that move, and its worth.
        earned, coming, ahead = np.zeros(by_seat), np.full(by_seat, -1), np.full(by_seat, np.nan)
        for step in reversed(range(len(seats))):
            ended, mover = columns["done"][step], (games, seats[step])
            earned[ended], coming[ended], ahead[ended] = 0, -1, 0
            earned += columns["rewards"][step]
            reward[step], following[step] = earned[mover], coming[mover]
            returns[step] = earned[mover] + self._gamma * ahead[mover]
            earned[mover], coming[mover], ahead[mover] = 0, step, returns[step]
            if has_values:
                advantage = np.nan_to_num(returns[step] - values[step])
                ahead[mover] = values[step] + self._lambda * advantage
        return reward, following, returns
