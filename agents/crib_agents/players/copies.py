"""Copies of a player, so that none meets cards that it has seen before.

A pair's two games have the same deals, and so do all the matches of a tournament. A bot that kept
the hands that it was dealt could look its opponent's cards up among them.
"""

from dataclasses import replace
from functools import partial

from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.isolated import IsolatedPlayer
from crib_agents.players.loading import find_player, open_bundle


def load_contestant(player: object, move_time: float = MOVE_TIME, copies: int = 2) -> Player:
    """Return a player as `load_player` does, except that a `py:` bot never runs in this process.

    The processes of its first `copies` start side by side.
    """
    found = player if isinstance(player, Bundle) else find_player(player, move_time)
    if isinstance(found, Bundle):
        if _needs_process(found):
            return IsolatedPlayer(found, copies)
        return open_bundle(found, partial(load_contestant, copies=copies))
    if found.bundle and _needs_process(found.bundle) and not isinstance(found, IsolatedPlayer):
        return IsolatedPlayer(replace(found.bundle, name=found.name), copies)
    if is_outside_bot(found) and found.parts:
        return found.with_parts(load_contestant(part, copies=copies) for part in found.parts)
    return found


def code_bundles(player: Player) -> list[Bundle]:
    """Return the bundles of the named users' code that a player runs, itself or in its parts."""
    if player.bundle and player.bundle.runs_code:
        return [player.bundle]
    return [bundle for part in player.parts for bundle in code_bundles(part)]


def is_outside_bot(player: Player) -> bool:
    """Whether it runs code that was named by `py:` or `cmd:`."""
    return any(bundle.is_outside_bot for bundle in code_bundles(player))


def copy_of(player: Player) -> Player:
    """Return a copy that has seen nothing.

    A built-in player remembers nothing, and an object is the caller's own, so each is its own copy.
    """
    if isinstance(player, IsolatedPlayer):
        return player.another()
    if player.bundle and player.bundle.runs_code:
        return load_contestant(replace(player.bundle, name=player.name), copies=1)
    return player.with_parts(map(copy_of, player.parts)) if code_bundles(player) else player


def _needs_process(bundle: Bundle) -> bool:
    """Whether a bundle's code must be moved to a process of its own.

    A command has processes anyway. A model that was trained here gets modules of its own.
    """
    return bundle.is_outside_bot and bundle.address.kind != "cmd"
