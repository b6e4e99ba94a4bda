"""Deals of the endgame as the finished player plays them, with its search.

The search changes who wins a few deals in a hundred, and it helps the dealer more than pone. So
the chances that the player states have to be learned from these, which are slow to play.
"""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np

from crib_agents.arena.turns import play_out
from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.endgame.discard import discard_inputs, shortfall, views_at
from crib_agents.players.endgame.pegging import pegging_places
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.points import thrown_by
from crib_env.engine.rows import END_OF_DEAL, PLAY_RANK, Array
from crib_env.rules import FULL_BOARD, Rules

# Pone comes first in every pair.
SEARCHED = np.dtype(
    [
        ("needs", "i8", 2),
        ("six", "i8", 2),
        ("action", "i8", 2),  # The discard.
        ("shortfall", "i8", 2),
        ("needs_after", "i8", 2),
        ("stinkhole", "?"),
    ],
    align=True,
)
_BLOCK = 1_024  # Deals that a thread plays at once.


def searched_deals(player: Player, needs: Array, stinkholes: Array, seed: int) -> Array:
    """Play a deal from each of `needs`, int64[n, 2], and `stinkholes`, bool[n]: SEARCHED[n]."""
    deals = np.zeros(len(needs), SEARCHED)
    deals["needs"], deals["stinkhole"] = needs, stinkholes
    blocks = [
        rows[first : first + _BLOCK]
        for rows in (np.flatnonzero(~stinkholes), np.flatnonzero(stinkholes))
        for first in range(0, len(rows), _BLOCK)
    ]
    with ThreadPoolExecutor(cores()) as threads:
        played = threads.map(lambda rows: _played(player, deals[rows], rows, seed), blocks)
        for rows, block in zip(blocks, played, strict=True):
            deals[rows] = block
    return deals


def searched_samples(
    deals: Array, pegging: Array, board: Array, rng: np.random.Generator
) -> tuple[Array, ...]:
    """Return the inputs, shortfalls, log-odds from `pegging` and results of SEARCHED[n]'s discards.

    The inputs, float32[2n, 3, DISCARD_SIZE], are of the discard made, any other, and no cards.
    """
    views = views_at(
        deals["needs"].repeat(2, axis=0),
        np.tile([False, True], len(deals)),
        deals["stinkhole"].repeat(2),
    )
    views["hand"] = deals["six"].ravel()
    actions = np.column_stack([deals["action"].ravel(), rng.integers(PLAY_RANK, size=len(views))])
    pones = board[deals["stinkhole"].astype(int), *deals["needs_after"].T]
    chances = np.column_stack([pones, 1 - pones]).astype(np.float32)
    shortfalls = deals["shortfall"].reshape(-1, 1)
    peggings = pegging[pegging_places(views, actions[:, :1].copy(), shortfalls)].sum(axis=(1, 2))
    return discard_inputs(views, actions), shortfalls.ravel(), peggings, chances.ravel()


def _played(player: Player, deals: Array, numbers: Array, seed: int) -> Array:
    rules, index = Rules(stinkhole=bool(deals["stinkhole"][0])), np.arange(len(deals))
    batch = Batch(len(deals), rules, END_OF_DEAL)
    batch.start(index, stream_keys(seed, "training"), numbers, Opening(dealer=1))
    batch.games["scores"] = FULL_BOARD - deals["needs"]
    deals["six"], starters = batch.games["hand"], batch.games["deck_top"].astype(np.int64)
    for role in range(2):
        deals["action"][:, role] = moves = player.moves(batch.views(index))
        batch.move(index, moves)
    play_out(batch, (player, player), Event())
    deals["needs_after"] = np.maximum(FULL_BOARD - batch.games["scores"], 0)
    _count_shortfalls(deals, starters)
    return deals


@allocating_kernel
def _count_shortfalls(deals: Array, starters: Array) -> None:
    for i, deal in enumerate(deals):
        for role in range(2):
            kept = deal.six[role] ^ thrown_by(deal.six[role], deal.action[role])
            deal.shortfall[role] = shortfall(deal.needs[role], kept, starters[i])
