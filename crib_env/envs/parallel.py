"""The PettingZoo environment in which both agents send an action at every step."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.aec import AGENTS
from crib_env.envs.episodes import Episodes
from crib_env.envs.options import METADATA, Options, ResetOptions, state_space
from crib_env.errors import InputError, check_choice, whole_number
from crib_env.moves import action_number
from crib_env.view import View

ByAgent = dict[str, Any]


class CribbageParallelEnv(ParallelEnv[str, Any, Any]):
    """One game, in which both agents act at every step.

    Only the agent on move is heard. The other's mask allows action 0 alone.

    The game is truncated after `max_cycles` steps.
    """

    metadata = METADATA | {"name": "cribbage_v0"}

    def __init__(self, *, max_cycles: int | None = None, **options: Any) -> None:
        self._episodes = Episodes(1, Options.parse(options, ["max_cycles"]))
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.render_mode = self._episodes.options.render_mode
        self.possible_agents, self.agents = list(AGENTS), []
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in AGENTS}
        self.observation_spaces = {
            agent: self._episodes.options.masked_observation_space() for agent in AGENTS
        }
        self.state_space = state_space()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: ResetOptions = None
    ) -> tuple[ByAgent, ByAgent]:
        with self._episodes.batch.lock:
            self._episodes.reset(seed, options)
            self.agents, self._steps = list(AGENTS), 0
            return self._look()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        episodes = self._episodes
        with episodes.batch.lock:
            if not self.agents:
                raise InputError("No game is under way. Call reset() first.")
            if not isinstance(actions, Mapping) or (mover := self._mover()) not in actions:
                raise InputError(f"step() takes a dict with an action for {self._mover()}.")
            rewards = episodes.step(episodes.everyone, np.array([action_number(actions[mover])]))
            over = bool(episodes.done()[0])
            self._steps += 1
            cut = not over and self.max_cycles is not None and self._steps >= self.max_cycles
            self.agents = [] if over or cut else list(AGENTS)
            observations, infos = self._look()
        paid = dict(zip(AGENTS, rewards[0].tolist(), strict=True))
        return observations, paid, dict.fromkeys(AGENTS, over), dict.fromkeys(AGENTS, cut), infos

    def view(self, agent: str) -> View:
        """Return all that `agent` may know."""
        check_choice("agent", agent, AGENTS)
        return self._episodes.views(AGENTS.index(agent))[0]

    def state(self) -> Array:
        """Return the whole position, float32[645], for a privileged critic."""
        return np.asarray(self._episodes.state()[0])

    def render(self) -> Any:
        """Return the table as the agent on move sees it."""
        return self._episodes.render()[0]

    def _mover(self) -> str:
        return AGENTS[int(self._episodes.batch.games["turn"][0])]

    def _look(self) -> tuple[ByAgent, ByAgent]:
        episodes, observations, infos = self._episodes, {}, {}
        for seat, agent in enumerate(AGENTS):
            [vector], [mask] = episodes.observe(episodes.everyone, seat)
            on_move = agent in self.agents and agent == self._mover()
            mask[0] |= not on_move  # A softmax over no action would be NaN.
            observations[agent] = {"observation": vector, "action_mask": mask}
            # The same keys at every step, since libraries fix their layout at the first.
            infos[agent] = {"on_move": on_move} | episodes.outcome()
        episodes.show()
        return observations, infos


def parallel_env(**options: Any) -> CribbageParallelEnv:
    """Return the environment, for libraries that take only PettingZoo's parallel interface."""
    return CribbageParallelEnv(**options)
