"""Learning the chances at the discard from deals that the finished player plays, with its search.

The search changes who wins one deal in ten near the end, and it helps the dealer more than pone. So
the chances that the player states have to be learned from these deals, which are slow to play.
"""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Event

import numpy as np
from torch import nn

from crib_agents.arena.turns import play_out
from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.endgame.discard import discard_inputs, views_at
from crib_agents.players.endgame.pegging import log_odds_at, pegging_places
from crib_agents.training.learners.endgame import losses
from crib_agents.training.learners.endgame.deals import shortfalls_in
from crib_agents.training.learners.endgame.starts import start_deals
from crib_agents.training.learners.muon import descend, optimisers_for, rate_at, set_rate
from crib_env.engine.rows import PLAY_RANK, Array
from crib_env.rules import FULL_BOARD, Rules

_BLOCK = 1_024  # Deals that a thread plays at once.
_RATE = 0.0015


def play_searched(player: Player, deals: Array, seed: int) -> Array:
    """Deal and play DEAL[n], on every core. Return the needs after each deal, int64[n, 2]."""
    after = np.empty_like(deals["needs"])

    def play(rows: Array) -> None:
        rules, index = Rules(stinkhole=bool(deals["stinkhole"][rows[0]])), np.arange(len(rows))
        batch = start_deals(deals["needs"][rows], rules, seed, rows)
        deals["six"][rows], deals["starter"][rows] = batch.games["hand"], batch.games["deck_top"]
        for role in range(2):
            deals["action"][rows, role] = moves = player.moves(batch.views(index))
            batch.move(index, moves)
        play_out(batch, (player, player), Event())
        after[rows] = np.maximum(FULL_BOARD - batch.games["scores"], 0)

    blocks = [
        rows[first : first + _BLOCK]
        for rows in (np.flatnonzero(~deals["stinkhole"]), np.flatnonzero(deals["stinkhole"]))
        for first in range(0, len(rows), _BLOCK)
    ]
    with ThreadPoolExecutor(cores()) as threads:
        list(threads.map(play, blocks))
    return after


class ChanceFit:
    """Fits the discard's network to searched deals, in so many `steps`."""

    def __init__(self, network: nn.Module, pegging: Array, steps: int) -> None:
        self._network, self._before, self._pegging = network, deepcopy(network), pegging
        self._trained = nn.ModuleDict({"discard": network})
        self._optimisers = optimisers_for(self._trained, weight_decay=0)
        self._rates = (rate_at(_RATE, (step + 0.5) / steps) for step in range(steps))

    def step(self, deals: Array, pones: Array, rng: np.random.Generator) -> float:
        """Learn from DEAL[n] and pone's chance after each, float64[n]. Return the loss."""
        roles = np.tile([False, True], len(deals))
        views = views_at(deals["needs"].repeat(2, axis=0), roles, deals["stinkhole"].repeat(2))
        views["hand"] = deals["six"].ravel()
        made, shortfalls = deals["action"].reshape(-1, 1), shortfalls_in(deals).reshape(-1, 1)
        actions = np.column_stack([made, rng.integers(PLAY_RANK, size=len(views))])
        loss = losses.of_searched(
            self._network,
            self._before,
            discard_inputs(views, actions),
            shortfalls.ravel(),
            log_odds_at(self._pegging, pegging_places(views, made, shortfalls)).ravel(),
            np.column_stack([pones, 1 - pones]).astype(np.float32).ravel(),
        )
        set_rate(self._optimisers, next(self._rates))
        descend(loss, self._trained, self._optimisers)
        return loss.item()
