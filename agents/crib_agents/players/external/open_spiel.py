"""An OpenSpiel policy or bot of the pegging game, as a player."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyspiel

from crib_agents.players.base import Player
from crib_agents.players.sampling import choose
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.open_spiel import PeggingGame
from crib_env.errors import IllegalMove, InputError
from crib_env.observations.masks import action_masks
from crib_env.view import unpack_views


class OpenSpielPlayer(Player):
    """OpenSpiel asks about a whole state. So the other hand is guessed anew from each view."""

    threadsafe, slow = False, True

    def __init__(self, agent: Any) -> None:
        self.name, self._agent = type(agent).__name__, agent
        game = getattr(agent, "game", None) or getattr(agent, "_game", None)
        if game is not None and not isinstance(game, PeggingGame):
            raise InputError(f"{self.name} is for the game {game}, and not for crib_env_pegging.")
        # Those of C++ do not tell their game. Information states read the same in every deck.
        self._game = game or PeggingGame()
        self.only_ranks = self._game.ranks if game else ""

    @property
    def gives_probabilities(self) -> bool:
        return not isinstance(self._agent, pyspiel.Bot)

    def moves(self, views: Array) -> Array:
        weights = self.action_probabilities(views)
        with np.errstate(divide="ignore"):
            return choose(views, np.log(weights), weights > 0, 1.0)

    def action_probabilities(self, views: Array) -> Array:
        weights = np.zeros((len(views), ACTIONS))
        for row, state in zip(weights, self._states(views), strict=True):
            for action, probability in self._ask(state).items():
                row[action] = probability
        totals = (weights * action_masks(views)).sum(axis=1, keepdims=True)
        if not (np.allclose(totals, 1, atol=1e-3) and (weights >= 0).all()):
            raise IllegalMove(f"The probabilities of {self.name}'s legal actions do not sum to 1.")
        return np.asarray(weights * action_masks(views) / totals)

    def _states(self, views: Array) -> Iterator[Any]:
        for view in unpack_views(views):
            yield self._game.state_from_view(view, random.Random(view.seed).random)

    def _ask(self, state: Any) -> dict[int, float]:
        if len(legal := state.legal_actions()) == 1:
            return {legal[0]: 1.0}
        if isinstance(self._agent, pyspiel.Bot):
            return {int(self._agent.step(state)): 1.0}
        try:
            return dict(self._agent.action_probabilities(state))
        except pyspiel.SpielError:
            raise InputError(
                f"{self.name} has no policy for {state.information_state_string()!r}. Give the "
                "ranks of its game."
            ) from None
