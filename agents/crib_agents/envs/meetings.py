"""Which opponents were really played, so that a run can say whom it trained against."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from crib_agents.players.base import Player

_lists: dict[int, dict[Player, None]] = {}  # A learner may step its games in any thread.


@contextmanager
def meetings() -> Iterator[dict[Player, None]]:
    """Collect the players that are met inside the block, in order, as the keys of a dict."""
    met: dict[Player, None] = {}
    _lists[id(met)] = met
    try:
        yield met
    finally:
        del _lists[id(met)]


def note_met(players: Iterable[Player]) -> None:
    if _lists:
        found = dict.fromkeys(players)
        for met in list(_lists.values()):
            met.update(found)
