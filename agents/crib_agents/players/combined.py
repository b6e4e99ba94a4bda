"""Players that are made of other players: `mix:A,B` and `discard:A,play:B`."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from crib_agents.players.base import Player
from crib_env.cards import RANKS
from crib_env.engine.chance import fold_in, uniform
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import ACTIONS, DISCARD, Array


class Combined(Player):
    """A player whose every move is made by one of its `parts`."""

    def __init__(self, parts: Sequence[Player]) -> None:
        self.name, self.parts = "combined", tuple(parts)
        self.threadsafe = all(part.threadsafe for part in parts)
        self.slow = any(part.slow for part in parts)
        self.has_memory = any(part.has_memory for part in parts)
        self.needs_whole_deal = any(part.needs_whole_deal for part in parts)
        if decks := [part.only_ranks for part in parts if part.only_ranks is not None]:
            known = [deck for deck in decks if deck]
            shared = (rank for rank in RANKS if known and all(rank in deck for deck in known))
            self.only_ranks = "".join(shared)

    @abstractmethod
    def movers(self, views: Array) -> Array:
        """Return which of the parts moves in each of VIEW[n], int[n]."""

    @property
    def needs_callers_thread(self) -> bool:
        return any(part.needs_callers_thread for part in self.parts)

    @property
    def gives_probabilities(self) -> bool:
        return all(part.gives_probabilities for part in self.parts)

    def moves(self, views: Array) -> Array:
        moves = np.empty(len(views), np.int64)
        for part, rows in self._rows_by_part(views):
            moves[rows] = part.moves(views.compress(rows))
        return moves

    def action_probabilities(self, views: Array) -> Array:
        probabilities = np.empty((len(views), ACTIONS))
        for part, rows in self._rows_by_part(views):
            probabilities[rows] = part.action_probabilities(views.compress(rows))
        return probabilities

    def _rows_by_part(self, views: Array) -> Iterator[tuple[Player, Array]]:
        movers = self.movers(views)
        return ((self.parts[place], movers == place) for place in np.unique(movers))

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:
        ids = None if episode_ids is None else list(episode_ids)
        for part in self.parts:
            part.forget(ids)

    def close(self) -> None:
        for part in self.parts:
            part.close()

    def fingerprint(self) -> str | None:
        texts = [part.fingerprint() for part in self.parts]
        return repr(texts) if any(texts) else None

    def without_search(self) -> Self:
        twin = self.with_parts([part.without_search() for part in self.parts])
        twin.slow = any(part.slow for part in twin.parts)
        return twin


class Mixture(Combined):
    """One of several players for a whole game, drawn by weight from the episode's id."""

    def __init__(self, parts: Sequence[Player], weights: Sequence[float], salt: int) -> None:
        super().__init__(parts)
        self.shares = np.array(weights) / max(weights)
        self.shares /= self.shares.sum()
        self._salt = salt  # Or a mix within a mix would repeat the outer one's draw.
        self.has_memory = True  # Its moves in one game are not independent.

    def movers(self, views: Array) -> Array:
        return np.asarray(self.shares.cumsum()[:-1].searchsorted(_draws(views, self._salt)))


class ByPhase(Combined):
    """A player that discards as its first part does, and plays as its second does."""

    def __init__(self, parts: Sequence[Player]) -> None:
        super().__init__(parts)
        self.needs_whole_deal = parts[1].needs_whole_deal  # The pegging game has no discard.

    def movers(self, views: Array) -> Array:
        return np.where(views["phase"] == DISCARD, 0, 1)


def who_plays(player: Player, holdings: Array) -> list[tuple[Player, Array]]:
    """Return each player that plays some of these hands, VIEW[n], and its share of each, float[n].

    In a whole game a mix was drawn before the discard. In the pegging game it is yet to be drawn.
    """
    if not isinstance(player, Combined):
        return [(player, np.ones(len(holdings)))]
    shares = np.eye(len(player.parts))[player.movers(holdings)]
    if isinstance(player, Mixture) and not holdings["discards"].any():
        shares[:] = player.shares
    return [
        (inner, share * shares[:, place])
        for place, part in enumerate(player.parts)
        for inner, share in who_plays(part, holdings)
    ]


@allocating_kernel
def _draws(views: Array, salt: int) -> Array:
    return np.array([uniform(fold_in(view.episode_id, salt)) for view in views])
