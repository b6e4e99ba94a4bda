"""A batch of episodes: the core that every environment is a face on."""

import warnings
from collections.abc import Callable, Sized
from typing import Any

import numpy as np

from crib_env.cards import RANKS, SUITS
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.rows import NONE, OVER, PLAY_RANK, Array
from crib_env.envs.options import EPISODES, Options, ResetOptions
from crib_env.envs.outcomes import outcomes_of
from crib_env.envs.streams import Seed, Streams
from crib_env.envs.threads import Answer, in_parts
from crib_env.errors import IllegalMove, InputError, whole_number
from crib_env.moves import why_illegal
from crib_env.observations.masks import action_masks, allowed
from crib_env.observations.registry import find_observation
from crib_env.observations.version_1 import (
    CARD,
    CARDS,
    BuiltIn,
    blank_observations,
    write_observations,
)
from crib_env.render import render
from crib_env.rewards import (
    ACCOUNT,
    SKILL,
    charge_discards,
    first_illegal,
    move_all,
    own_rewards,
    pay_out,
    prizes,
    reward_number,
)
from crib_env.view import Views

_NEW_ACCOUNT = np.zeros(1, ACCOUNT)


class Episodes:
    """Games with their rewards and their streams of deals. `index` is int64[n], as for a `Batch`.

    An environment holds `batch.lock` through each reset and step, so that threads take turns.
    """

    def __init__(self, size: int, options: Options, threads: int = 1) -> None:
        self.options, self._threads = options, whole_number("threads", threads, 1)
        self.everyone = np.arange(whole_number("num_envs", size, 1))
        self.batch = Batch(size, options.rules, EPISODES[options.episode], options.ranks)
        self.streams = Streams(size)
        self.started = False
        self.observation = find_observation(options.observation)
        self.opening = options.opening(None)
        self.accounts = np.zeros(size, ACCOUNT)
        self.reward = reward_number(options.reward)
        self.prizes = prizes(self.reward, options.rules)
        self._warned = False

    def resume(self, batch: Batch) -> None:
        """Take over games that are under way, in place of a first reset."""
        batch.games["until"] = EPISODES[self.options.episode]
        self.batch, self.started = batch, True

    def reset(self, seed: Seed, options: ResetOptions, index: Array | None = None) -> None:
        """Begin new games; by default, everywhere. With no seed, the streams go on."""
        index = self.everyone if index is None else index
        if not self.started and len(index) < len(self.everyone):
            raise InputError("The first reset() must begin every game, so it takes no reset_mask.")
        opening = self.opening if options is None else self.options.opening(options)
        self.streams.seed(seed, index)
        self.restart(index, opening)
        self.started = True

    def restart(self, index: Array, opening: Opening | None = None) -> None:
        self.streams.deal(self.batch, index, opening or self.opening)
        self.accounts.put(index, _NEW_ACCOUNT)

    def as_actions(self, actions: Any) -> Array:
        """Check a user's actions, and return them as a fresh int64[size]."""
        array = np.asarray(actions)
        if array.shape != self.everyone.shape or array.dtype.kind not in "iu":
            raise InputError(
                f"step() takes one whole number for each game, shape {self.everyone.shape}, "
                f"not {array.dtype} of shape {array.shape}."
            )
        return array.astype(np.int64)

    def step(self, index: Array, actions: Array, reply: Callable[[], None] | None = None) -> Array:
        """Take a learner's actions, int64[n], and give the rewards by seat, float64[size, 2].

        If one action raises, none is taken. `reply` makes seat 1's moves within the step.
        """
        moves, reward, before = self.checked(index, actions), self.options.reward, []
        if callable(reward) and len(index):
            before = [self.views(seat, index) for seat in ((0,) if reply else (0, 1))]
        self.in_parts(lambda part: self.move(index[part], moves[part]), index)
        if reply:
            reply()
        paid = np.empty((len(self.everyone), 2))
        pay_out(self.accounts, paid)
        if callable(reward):
            for seat, views in enumerate(before):
                paid[index, seat] += own_rewards(reward, views, self.views(seat, index))
        return paid

    def checked(self, index: Array, actions: Array) -> Array:
        """Return the actions, with NONE for each that forfeits, or raise `IllegalMove`."""
        self.check_started()
        games = self.batch.games
        found = self.in_parts(lambda part: first_illegal(games, index[part], actions[part]), index)
        if max(found) == NONE:
            return actions
        at = first_illegal(games, index, actions)
        if (over := games["phase"][index] == OVER).any():
            at = int(over.argmax())
        where = f"Game {index[at]}: " if len(games) > 1 else ""
        reason = where + why_illegal(self.views(NONE, index)[at], int(actions[at]))
        if self.options.illegal == "raise" or over.any():
            raise IllegalMove(reason)
        if not self._warned:  # Once is enough: a learner that ignores masks would fill the screen.
            self._warned = True
            warnings.warn(f"{reason} An illegal action forfeits: use the mask.", stacklevel=4)
        return np.where(allowed(self.masks()[index], actions), actions, NONE)

    def move(self, index: Array, moves: Array) -> None:
        """Make moves, int64[n], that are known to be legal."""
        games, skip_forced = self.batch.games, bool(self.options.skip_forced)
        self.charge(index, moves)
        move_all(games, self.accounts, index, moves, self.reward, self.prizes, skip_forced)
        self.batch.restack()

    def charge(self, index: Array, moves: Array) -> None:
        """Charge for what the moves give up, if the reward asks for it. Call it before moving."""
        if self.reward == SKILL:
            charge_discards(self.batch.games, self.accounts, index, moves, np.empty(PLAY_RANK))

    def in_parts(self, work: Callable[[slice], Answer], rows: Sized) -> list[Answer]:
        """Share `rows` among the threads. Stacked deals are swapped in by one thread alone."""
        return in_parts(work, len(rows), 1 if self.batch.stacked else self._threads)

    def done(self) -> Array:
        """Return which games are over, bool[size]."""
        return np.asarray(self.batch.games["phase"] == OVER)

    def outcomes(self) -> dict[str, Array]:
        """Return `outcomes_of` every game, as it stands."""
        return outcomes_of(self.batch.games, self.options.rules)

    def outcome(self) -> dict[str, Any]:
        """Return the first game's outcome, in plain numbers."""
        return {key: column[0].tolist() for key, column in self.outcomes().items()}

    def views(self, seat: int = NONE, index: Array | None = None) -> Views:
        """Return the views of `seat`, or else of whoever is to move; by default, in every game."""
        self.check_started()
        return Views(self.batch.views(self.everyone if index is None else index, seat))

    def observe(
        self, index: Array, seat: int = NONE, out: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array]:
        """Return observations and masks for `seat`, or with no seat for whoever is to move.

        A built-in observation is written into `out`, which is from `blank_observations`.
        """
        self.check_started()
        if (self._threads == 1 and not out) or not isinstance(self.observation, BuiltIn):
            return self.observation.observe(self.batch.views(index, seat))
        vectors, masks = out or blank_observations(len(index), self.observation.size)

        def write(part: slice) -> None:
            write_observations(
                self.batch.unlocked_views(index[part], seat), vectors[part], masks[part]
            )

        with self.batch.lock:
            self.in_parts(write, index)
        return vectors, masks

    def masks(self, seat: int = NONE) -> Array:
        """Return the action masks of `seat`, or else of whoever is to move, int8[size, 28]."""
        return action_masks(self.views(seat).rows)

    def state(self) -> Array:
        """Return each whole position, hidden cards and all, float32[size, STATE_SIZE]."""
        with self.batch.lock:
            sides = [CARDS.observe(self.views(seat).rows)[0] for seat in (0, 1)]
            ranks, suits = np.divmod(self.batch.games["deck_top"], len(SUITS))
        starter = np.zeros((len(ranks), CARD), np.float32)
        starter[self.everyone, ranks] = starter[self.everyone, len(RANKS) + suits] = 1
        if self.options.ranks:  # The pegging game has no starter.
            starter.fill(0)
        return np.hstack([*sides, starter])

    def render(self, seat: int = NONE) -> list[Any]:
        """Return a frame for each game, in the mode of the options."""
        views = self.views(seat)
        if self.options.render_mode is None:
            warnings.warn("render() needs an environment made with a render_mode.", stacklevel=3)
        return [render(view, self.options.render_mode) for view in views]

    def show(self, seat: int = NONE) -> None:
        """Draw the games if the mode is `human`. An environment calls it whenever it changes."""
        if self.options.render_mode == "human":
            self.render(seat)

    def check_started(self) -> None:
        if not self.started:
            raise InputError("Call reset() first.")
