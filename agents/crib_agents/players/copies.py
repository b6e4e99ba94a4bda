"""Copies of a player, so that none meets cards that it has seen before.

A pair's two games have the same deals, and so do all the matches of a tournament. A bot that kept
the hands that it was dealt could look its opponent's cards up among them.
"""

from copy import copy
from dataclasses import replace

from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.isolated import IsolatedPlayer
from crib_agents.players.loading import find_player, open_bundle
from crib_agents.players.solution import StrategyPlayer


def load_contestant(player: object, move_time: float = MOVE_TIME, copies: int = 2) -> Player:
    """Return a player as `load_player` does, except that a `py:` bot never runs in this process.

    The processes of its first `copies` start side by side.
    """
    found = player if isinstance(player, Bundle) else find_player(player, move_time)
    if isinstance(found, Bundle):
        return IsolatedPlayer(found, copies) if _needs_process(found) else open_bundle(found)
    if found.bundle and _needs_process(found.bundle) and not isinstance(found, IsolatedPlayer):
        return IsolatedPlayer(replace(found.bundle, name=found.name), copies)
    return found


def code_bundle(player: Player) -> Bundle | None:
    """Return the bundle of the named user's code that a player runs, if it runs any."""
    if player.bundle and player.bundle.runs_code:
        return player.bundle
    return code_bundle(player.partner) if isinstance(player, StrategyPlayer) else None


def is_outside_bot(player: Player) -> bool:
    """Whether it runs code that was named by `py:` or `cmd:`."""
    bundle = code_bundle(player)
    return bundle is not None and bundle.is_outside_bot


def copy_of(player: Player) -> Player:
    """Return a copy that has seen nothing.

    A built-in player remembers nothing, and an object is the caller's own, so each is its own copy.
    """
    if isinstance(player, IsolatedPlayer):
        return player.another()
    if player.bundle and player.bundle.runs_code:
        return load_contestant(replace(player.bundle, name=player.name), copies=1)
    if isinstance(player, StrategyPlayer) and code_bundle(player):
        twin = copy(player)
        twin.partner = copy_of(player.partner)
        return twin
    return player


def _needs_process(bundle: Bundle) -> bool:
    """Whether a bundle's code must be moved to a process of its own.

    A command has processes anyway. A model that was trained here gets modules of its own.
    """
    return bundle.is_outside_bot and bundle.address.kind != "cmd"
