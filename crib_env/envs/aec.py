"""The PettingZoo environment in which the agents take turns."""

from operator import attrgetter
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from crib_env.engine.rows import ACTIONS, OVER, Array
from crib_env.envs.episodes import Episodes
from crib_env.envs.options import METADATA, Options, ResetOptions, state_space
from crib_env.errors import check_choice, whole_number
from crib_env.moves import action_number
from crib_env.view import View

AGENTS = ("player_0", "player_1")
_SEATS = {agent: seat for seat, agent in enumerate(AGENTS)}


class CribbageAECEnv(AECEnv[str, Any, Any]):
    """One game, in which the agents take turns.

    An agent may move twice in a row, and may score on the other's move.

    The game is truncated after `max_cycles` cycles, each of as many moves as there are agents.
    """

    metadata = METADATA | {"name": "cribbage_v0", "is_parallelizable": False}

    def __init__(self, *, max_cycles: int | None = None, **options: Any) -> None:
        self._episodes = Episodes(1, Options.parse(options, ["max_cycles"]))
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.render_mode = self._episodes.options.render_mode
        self.possible_agents = list(AGENTS)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in AGENTS}
        self.observation_spaces = {
            agent: self._episodes.options.masked_observation_space() for agent in AGENTS
        }
        self.state_space = state_space()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: ResetOptions = None) -> None:
        with self._episodes.batch.lock:
            self._episodes.reset(seed, options)
            self._over, self._moves = False, 0
            self.agents = list(AGENTS)
            self.rewards = dict.fromkeys(AGENTS, 0.0)
            self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
            self.terminations = dict.fromkeys(AGENTS, False)
            self.truncations = dict.fromkeys(AGENTS, False)
            self.infos = {agent: {} for agent in AGENTS}
            self._pass_turn()

    def view(self, agent: str) -> View:
        """Return all that `agent` may know."""
        check_choice("agent", agent, AGENTS)
        return self._episodes.views(_SEATS[agent])[0]

    def observe(self, agent: str) -> dict[str, Array]:
        vectors, masks = self._episodes.observe(self._episodes.everyone, _SEATS[agent])
        if self._over:
            masks.fill(0)  # PettingZoo's convention: the only action left is None.
        return {"observation": vectors[0], "action_mask": masks[0]}

    def step(self, action: int | None) -> None:
        episodes = self._episodes
        with episodes.batch.lock:
            agent = self.agent_selection
            if self.terminations[agent] or self.truncations[agent]:
                self._was_dead_step(action)
                return
            rewards = episodes.step(episodes.everyone, np.array([action_number(action)]))
            self._cumulative_rewards[agent] = 0.0
            self.rewards = dict(zip(AGENTS, rewards.tolist()[0], strict=True))
            self._accumulate_rewards()
            self._moves += 1
            if episodes.batch.games["phase"].item() == OVER:
                self._over, self.terminations = True, dict.fromkeys(AGENTS, True)
                self.infos = {agent: episodes.outcome() for agent in AGENTS}
            elif self.max_cycles and self._moves >= self.max_cycles * len(AGENTS):
                self._over, self.truncations = True, dict.fromkeys(AGENTS, True)
            self._pass_turn()

    def _pass_turn(self) -> None:
        self.agent_selection = AGENTS[self._episodes.batch.games["turn"].item()]
        self._episodes.show()

    def state(self) -> Array:
        """Return the whole position, float32[645], for a privileged critic."""
        return np.asarray(self._episodes.state()[0])

    def render(self) -> Any:
        """Return the table as the selected agent sees it."""
        return self._episodes.render(_SEATS[self.agent_selection])[0]

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""


raw_env = CribbageAECEnv  # PettingZoo's name for the class.


def _passed_on(name: str) -> Any:
    return property(attrgetter(f"env.{name}"))


class _InOrder(OrderEnforcingWrapper[str, Any, Any]):
    """PettingZoo's order wrapper, with its busiest attributes passed on directly.

    The wrapper itself finds them by failed lookups, which take a third of a step.
    """

    agents = _passed_on("agents")
    agent_selection = _passed_on("agent_selection")
    terminations = _passed_on("terminations")
    truncations = _passed_on("truncations")
    infos = _passed_on("infos")
    _cumulative_rewards = _passed_on("_cumulative_rewards")

    def __str__(self) -> str:
        return str(self.env)


def env(**options: Any) -> AECEnv[str, Any, Any]:
    """Return the environment, wrapped so that calls out of order are errors."""
    return _InOrder(raw_env(**options))
