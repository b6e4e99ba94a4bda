"""Asking a player what it keeps, throws and plays in the endgame, by watching it play deals."""

from threading import Event
from typing import NamedTuple

import numpy as np

from crib_agents.arena.turns import forgetting, take_turns
from crib_agents.players.base import Player
from crib_agents.training.learners.endgame.deals import DEAL
from crib_agents.training.learners.endgame.starts import start_deals
from crib_env.engine.rows import DISCARD, PLAY_RANK, VIEW, Array
from crib_env.moves import as_actions
from crib_env.rules import Rules


class Watched(NamedTuple):
    discards: Array  # DEAL[n]: each has one role's hand and discard, and leaves the other to learn
    views: Array  # VIEW[m], of its choices in the play
    ranks: Array  # int64[m]: what it played


def watch(player: Player, needs: Array, rules: Rules, seed: int) -> Watched:
    """Let a player play both seats of one deal from each of these `needs`, int64[n, role]."""
    batch = start_deals(needs, rules, seed, np.arange(len(needs)))
    with forgetting(batch, (player, player)):
        turns = [
            (batch.views(rows), as_actions(moves), rows)
            for _, rows, moves in take_turns(batch, (player, player), Event())
        ]
    views = np.concatenate([views for views, _, _ in turns], dtype=VIEW)
    actions, games = (np.concatenate([turn[part] for turn in turns]) for part in (1, 2))

    is_discard = views["phase"] == DISCARD
    discards, roles = np.zeros(is_discard.sum(), DEAL), views["dealer"][is_discard].astype(int)
    seats = np.arange(len(discards)), roles
    discards["needs"], discards["stinkhole"] = needs[games[is_discard]], rules.stinkhole
    discards["six"][seats], discards["action"][seats] = (
        views["hand"][is_discard],
        actions[is_discard],
    )
    discards["learns"] = roles[:, None] != np.arange(2)
    return Watched(discards, views.compress(~is_discard), actions[~is_discard] - PLAY_RANK)
