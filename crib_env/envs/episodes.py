"""A batch of episodes: the core that every environment is a face on."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from crib_env.cards import RANKS, SUITS
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import END_OF_DEAL, END_OF_GAME, NONE, OVER, Array
from crib_env.envs.options import Options
from crib_env.errors import IllegalMove, InputError, whole_number
from crib_env.moves import why_illegal
from crib_env.observations.masks import action_masks, allowed
from crib_env.observations.registry import find_observation
from crib_env.observations.version_1 import CARD, CARDS
from crib_env.render import render
from crib_env.rewards import ACCOUNT, REWARDS, first_illegal, move_and_pay, prizes
from crib_env.view import unpack_views

ResetOptions = Mapping[str, Any] | None


class Episodes:
    """Games with their rewards and their stream of deals. `index` is int64[n], as for a `Batch`."""

    def __init__(self, size: int, options: Options) -> None:
        self.options = options
        self.everyone = np.arange(whole_number("num_envs", size, 1))
        self.batch = Batch(
            size, options.rules, END_OF_DEAL if options.episode == "deal" else END_OF_GAME
        )
        self._observation = find_observation(options.observation)
        self._accounts = np.zeros(size, ACCOUNT)
        self._reward = REWARDS.index(options.reward)
        self._prizes = prizes(options.reward, options.rules)
        self._keys: Array | None = None
        self._numbers = self.everyone.copy()
        self._warned = False

    def reset(self, seed: int | None, options: ResetOptions, index: Array | None = None) -> None:
        """Begin new games; by default, everywhere. With no seed, the stream goes on."""
        # Other keys are passed over: PettingZoo's conformance test sends one.
        asked = {k: v for k, v in (options or {}).items() if k in ("dealer", "scores", "stack")}
        opening = Opening.parse(self.options.rules, **asked)
        if seed is not None or self._keys is None:
            self._keys = stream_keys(seed, "training")
            self._numbers = self.everyone.copy()
        self.restart(self.everyone if index is None else index, opening)

    def restart(self, index: Array, opening: Opening = Opening()) -> None:
        assert self._keys is not None
        self.batch.start(index, self._keys, self._numbers[index], opening)
        # Each place has its own run of game numbers, whatever the size of the batch.
        self._numbers[index] += 1 << 32
        self._accounts["earned"][index] = self._accounts["owed"][index] = 0

    def as_actions(self, actions: Any) -> Array:
        """A user's actions as int64[size]."""
        array = np.asarray(actions)
        if array.shape != self.everyone.shape or array.dtype.kind not in "iu":
            raise InputError(
                f"step() takes one whole number for each game, shape {self.everyone.shape}, "
                f"not {array.dtype} of shape {array.shape}."
            )
        return array.astype(np.int64)

    def step(self, index: Array, actions: Array) -> None:
        """Take a learner's actions, int64[n]. If one raises, none is taken."""
        self._check_started()
        games = self.batch.games
        at = first_illegal(games, index, actions)
        if at != NONE:
            if (over := games["phase"][index] == OVER).any():
                at = int(over.argmax())
            reason = why_illegal(unpack_views(self.batch.views(index))[at], int(actions[at]))
            where = f"Game {index[at]}: " if len(games) > 1 else ""
            if self.options.illegal == "raise" or over.any():
                raise IllegalMove(where + reason)
            self._warn_of_forfeit(where + reason)
            actions = np.where(allowed(self.masks()[index], actions), actions, NONE)
        self.move(index, actions)

    def _warn_of_forfeit(self, reason: str) -> None:
        # Once is enough: a learner that ignores masks would fill the screen.
        if not self._warned:
            self._warned = True
            warnings.warn(f"{reason} An illegal action forfeits: use the mask.", stacklevel=4)

    def move(self, index: Array, moves: Array) -> None:
        """Make moves, int64[n], that are known to be legal."""
        games, skip_forced = self.batch.games, bool(self.options.skip_forced)
        move_and_pay(games, self._accounts, index, moves, self._reward, self._prizes, skip_forced)
        self.batch.restack()

    def collect(self) -> Array:
        """float64[size, 2]: what each seat has earned since the last call."""
        earned = self._accounts["earned"]
        paid = earned.copy()
        earned.fill(0)
        return paid

    def done(self) -> Array:
        """bool[size]."""
        return np.asarray(self.batch.games["phase"] == OVER)

    def observe(self, index: Array, seat: int = NONE) -> tuple[Array, Array]:
        """Observations and masks for `seat`, or with no seat for whoever is to move."""
        self._check_started()
        return self._observation.observe(self.batch.views(index, seat))

    def masks(self, seat: int = NONE) -> Array:
        """int8[size, 28]."""
        self._check_started()
        return action_masks(self.batch.views(self.everyone, seat))

    def state(self) -> Array:
        """float32[size, STATE_SIZE]: the whole position, hidden cards and all."""
        self._check_started()
        sides = [CARDS.observe(self.batch.views(self.everyone, seat))[0] for seat in (0, 1)]
        cards = self.batch.games["deck_top"]
        starter = np.zeros((len(cards), CARD), np.float32)
        ranks, suits = np.divmod(cards, len(SUITS))
        starter[self.everyone, ranks] = starter[self.everyone, len(RANKS) + suits] = 1
        return np.hstack([*sides, starter])

    def render(self, seat: int = NONE) -> list[Any]:
        """A frame for each game, in the mode of the options."""
        self._check_started()
        if self.options.render_mode is None:
            warnings.warn("render() needs an environment made with a render_mode.", stacklevel=3)
        views = unpack_views(self.batch.views(self.everyone, seat))
        return [render(view, self.options.render_mode) for view in views]

    def show(self, seat: int = NONE) -> None:
        """In the `human` mode, an environment draws itself whenever it changes."""
        if self.options.render_mode == "human":
            self.render(seat)

    def _check_started(self) -> None:
        if self._keys is None:
            raise InputError("Call reset() first.")
