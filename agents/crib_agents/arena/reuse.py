"""Whether a tournament's saved games are those that its players would play today."""

from contextlib import closing

import numpy as np

from crib_agents.arena.match import Match
from crib_agents.arena.store import Store, code_version
from crib_agents.arena.turns import PlayerFailed
from crib_agents.parallel.executor import Executor
from crib_agents.players.identity import evidence

_REPLAYED = 32  # Pairs of each match that another release played.
_ALL = 1 << 62


def drop_stale_games(store: Store, key: str, match: Match, executor: Executor) -> str | None:
    """Remove the saved games of a match that cannot be trusted. Returns why, if there were any."""
    damaged = store.drop_damaged(key, match.conditions)
    if reason := _doubt(store, key, match, executor):
        store.drop(key)
    return reason or (f"{store.path} is damaged" if damaged else None)


def _doubt(store: Store, key: str, match: Match, executor: Executor) -> str | None:
    sources, (saved, _) = store.sources(key), store.find(key, _ALL)
    if sources.unseen:
        return evidence(*match.players).unseen or "a bot read more than could be seen"
    if changed := sources.changed():
        return f"{changed[0]} has changed"
    others = {part.code: part for part in reversed(saved) if part.code != code_version()}
    for code, part in others.items():
        if code and code.partition("+")[0] == code_version().partition("+")[0]:
            return "crib-env's own code has been edited"
        # A release keeps its baselines and models frozen. A sample shows whether it did.
        numbers = part.numbers[:_REPLAYED]
        scores = store.get(key, part).scores[: len(numbers)]
        try:
            with closing(match.blocks([numbers], executor)) as blocks:
                if not np.array_equal(next(blocks).scores, scores):
                    return "this release of crib-env plays them otherwise"
        except PlayerFailed as failure:
            return f"{match.players[failure.seat].name} now fails in them"
    return None
