"""The options that every environment takes, and the spaces that follow from them."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from gymnasium import spaces

from crib_env.engine.batch import Opening
from crib_env.engine.rows import ACTIONS, END_OF_DEAL, END_OF_DISCARD, END_OF_GAME, END_OF_PLAY
from crib_env.errors import InputError, check_choice, did_you_mean, listed
from crib_env.observations.observation import Observation
from crib_env.observations.registry import find_observation
from crib_env.observations.version_1 import CARD, CARDS
from crib_env.render import RENDER_MODES
from crib_env.rewards import REWARDS, RewardFunction
from crib_env.rules import Rules, check_rules, pegging_ranks

# Both seats' `cards` observations, then the card that is or will be the starter.
STATE_SIZE = 2 * CARDS.size + CARD

METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}

# Each kind of episode, and how far the engine plays it.
EPISODES = {
    "game": END_OF_GAME,
    "deal": END_OF_DEAL,
    "discard": END_OF_DISCARD,
    "pegging": END_OF_PLAY,
}

ResetOptions = Mapping[str, Any] | None
_RESET_KEYS = tuple(field.name for field in fields(Opening))


@dataclass(frozen=True)
class Options:
    rules: Rules = Rules()
    observation: str | Observation = "cards"
    reward: str | RewardFunction = "win"
    episode: str = "game"
    illegal: str = "forfeit"
    skip_forced: bool = False
    render_mode: str | None = None
    reset_options: ResetOptions = None  # How every episode begins.
    ranks: str | None = None  # Of the pegging game's deck; by default, all.

    def __post_init__(self) -> None:
        check_rules(self.rules)
        find_observation(self.observation)
        if not (callable(self.reward) or (isinstance(self.reward, str) and self.reward in REWARDS)):
            choices = listed([*map(repr, REWARDS), "a function of the views before and after"])
            raise InputError(f"reward must be {choices}, not {self.reward!r}.")
        check_choice("episode", self.episode, EPISODES)
        object.__setattr__(self, "ranks", pegging_ranks(self.episode, self.ranks, self.rules))
        check_choice("illegal", self.illegal, ("forfeit", "raise"))
        check_choice("skip_forced", self.skip_forced, (False, True))
        check_choice("render_mode", self.render_mode, (None, *RENDER_MODES))
        if self.episode != "game" and self.reward in ("win", "match"):
            one = "deal" if self.ranks else self.episode
            raise InputError(
                f'One {one} has no winner, so episode "{self.episode}" needs the reward '
                f'"points" or "skill", not "{self.reward}".'
            )
        for complaint in _unknown_keys(self.reset_options):
            raise InputError(complaint)
        self.opening(None)

    @classmethod
    def parse(cls, options: dict[str, Any], others: Iterable[str] = ()) -> "Options":
        """Return the options from an environment's keyword arguments, refusing unknown names.

        `others` are the environment's own arguments, which a mistyped name may have meant.
        """
        known = [field.name for field in fields(cls)]
        for name in options:
            if name not in known:
                # Libraries offer arguments such as `frameskip`, and look for Python's own words.
                raise TypeError(
                    f"Unknown option \"{name}\" (an unexpected keyword argument '{name}')."
                    + did_you_mean(name, [*known, *others])
                )
        defaults: dict[str, Any] = (
            {"reward": "points"} if options.get("episode") in ("discard", "pegging") else {}
        )
        return cls(**defaults | options)

    def opening(self, asked: ResetOptions) -> Opening:
        """Return how an episode begins: `reset_options`, overridden by what `reset` was asked."""
        for complaint in _unknown_keys(asked):  # PettingZoo's conformance test sends one.
            warnings.warn(f"{complaint} It is ignored.", stacklevel=4)
        merged = {**(self.reset_options or {}), **(asked or {})}
        opening = Opening.parse(
            self.rules, **{key: merged[key] for key in merged.keys() & _RESET_KEYS}
        )
        if self.ranks and opening != Opening(opening.dealer):
            raise InputError(
                "The pegging game begins at 0-0 with four cards each, so its only reset option "
                'is "dealer", not "scores" or "stack".'
            )
        return opening

    def observation_space(self) -> spaces.Box:
        return spaces.Box(*find_observation(self.observation).bounds())

    def masked_observation_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (ACTIONS,), np.int8)
        return spaces.Dict(observation=self.observation_space(), action_mask=mask)


def _unknown_keys(asked: ResetOptions) -> list[str]:
    """Return a message for each reset option that is not known."""
    if not isinstance(asked, Mapping | None):
        raise InputError(f'Reset options are a dict, like {{"scores": (90, 100)}}, not {asked!r}.')
    choices = f" The options are {listed(_RESET_KEYS, 'and')}." if asked else ""
    return [
        f'Unknown reset option "{key}".{did_you_mean(str(key), _RESET_KEYS) or choices}'
        for key in asked or ()
        if key not in _RESET_KEYS
    ]


def state_space() -> spaces.Box:
    return spaces.Box(0, 1, (STATE_SIZE,), np.float32)
