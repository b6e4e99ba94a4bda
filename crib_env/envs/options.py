"""The options that every environment takes, and the spaces that follow from them."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from gymnasium import spaces

from crib_env.errors import InputError, check_choice, did_you_mean
from crib_env.observations.observation import Observation
from crib_env.observations.registry import find_observation
from crib_env.observations.version_1 import CARD, CARDS
from crib_env.render import RENDER_MODES
from crib_env.rewards import REWARDS
from crib_env.rules import Rules, check_rules

# Both seats' `cards` observations, then the card that is or will be the starter.
STATE_SIZE = 2 * CARDS.size + CARD

METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


@dataclass(frozen=True)
class Options:
    rules: Rules = Rules()
    observation: str | Observation = "cards"
    reward: str = "win"
    episode: str = "game"
    illegal: str = "forfeit"
    skip_forced: bool = False
    render_mode: str | None = None

    def __post_init__(self) -> None:
        check_rules(self.rules)
        find_observation(self.observation)
        check_choice("reward", self.reward, REWARDS)
        check_choice("episode", self.episode, ("game", "deal"))
        check_choice("illegal", self.illegal, ("forfeit", "raise"))
        check_choice("skip_forced", self.skip_forced, (False, True))
        check_choice("render_mode", self.render_mode, (None, *RENDER_MODES))
        if self.episode == "deal" and self.reward in ("win", "match"):
            raise InputError(
                f'One deal has no winner, so episode "deal" needs the reward "points" or "skill", '
                f'not "{self.reward}".'
            )

    @classmethod
    def parse(cls, options: dict[str, Any]) -> "Options":
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise TypeError(f'Unknown option "{name}".{did_you_mean(name, known)}')
        return cls(**options)

    def observation_space(self) -> spaces.Box:
        return spaces.Box(*find_observation(self.observation).bounds())


def state_space() -> spaces.Box:
    return spaces.Box(0, 1, (STATE_SIZE,), np.float32)
