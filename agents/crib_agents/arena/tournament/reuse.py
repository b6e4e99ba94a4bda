"""Whether a tournament's saved games are those that its players would play today."""

from contextlib import closing

import numpy as np

from crib_agents.arena.evaluate import Match
from crib_agents.arena.tournament.store import Store, StoredPairs, code_version
from crib_agents.arena.turns import PlayerFailed
from crib_agents.parallel.executor import Executor
from crib_agents.players.identity import evidence

_REPLAYED = 128  # Pairs of each match that another version of crib-env played.
# These releases seeded some players otherwise. Their games are sound, but a replay would differ.
_OTHER_DRAWS = "0.1.", "0.2."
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
    for code in {part.code for part in saved} - {code_version()}:
        if (code or "0.1.").startswith(_OTHER_DRAWS):
            continue
        try:
            if not _plays_alike(store, key, match, [p for p in saved if p.code == code], executor):
                return "this version of crib-env plays them otherwise"
        except PlayerFailed as failure:
            return f"{match.players[failure.seat].name} now fails in them"
    return None


def _plays_alike(
    store: Store, key: str, match: Match, saved: list[StoredPairs], executor: Executor
) -> bool:
    """Replay a sample of games that another version played, and tell whether they end alike."""
    spans, scores = list[range](), []
    for part in saved:
        if numbers := part.numbers[: _REPLAYED - sum(map(len, spans))]:
            spans.append(numbers)
            scores.append(store.get(key, part).scores[: len(numbers)])
    with closing(match.blocks(spans, executor)) as blocks:
        return all(map(np.array_equal, (block.scores for block in blocks), scores))
