"""A table apart from its tree, which is looked up by view.

A decision point is left open if the table has no weight there. Another player then chooses.
"""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crib_agents.solver.hands import HANDS, hand_number, index_order, span_cards
from crib_agents.solver.tree import Tree
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import PEG, Array
from crib_env.engine.sets import card_rank, lowest, lowest_rank, of_rank, size
from crib_env.errors import InputError

TABLE_VERSION = 1  # Of the order of its entries.
_INDEX = {"keys": "i8", "starts": "u4", "firsts": "u1", "spans": "u1"}
_MOST_BYTES = 1 << 28  # Of the full deck's table.


class Strategy(NamedTuple):
    """A table, with an index of its nodes.

    The four arrays of the index have a row for each node with a choice, in the order of their keys.
    """

    ranks: str
    keys: Array
    starts: Array
    firsts: Array
    spans: Array
    table: Array  # uint16 or uint8[entries]: weights.

    @classmethod
    def of(cls, tree: Tree, table: Array) -> "Strategy":
        return cls.at(tree.ranks, tree.nodes, table)

    @classmethod
    def at(cls, ranks: str, nodes: Array, table: Array) -> "Strategy":
        """Return the strategy of `table` at some of a tree's nodes, NODE[n]."""
        seat, rows = nodes["seat"].astype(np.int64), np.arange(len(nodes))
        mine = np.where(seat, nodes["played_by"], ~nodes["played_by"] & (1 << nodes["plays"]) - 1)
        keys = _key(nodes["history"].astype(np.int64), mine.astype(np.int64), seat, nodes["count"])
        rows = rows[nodes["cards"][rows, seat] > 1]
        rows = rows[keys[rows].argsort()]
        shape = nodes["start"][rows], nodes["first"][rows], nodes["span"][rows, seat[rows]]
        return cls(ranks, keys[rows], *shape, table)

    def weights(self, views: Array) -> Array:
        """Return each rank's weight, float64[n, 13], for VIEW[n]; zeros if the table has no say."""
        weights = np.zeros((len(views), 13))
        orders = index_order(self.ranks), span_cards(self.ranks)
        _look_up(views, *self[1:], *orders, weights)
        return weights

    def arrays(self, effort: int = 1) -> dict[str, Array]:
        """Return the arrays to store, with the mostly zero table compressed at zlib's `effort`."""
        packed = np.frombuffer(zlib.compress(self.table.data, effort), np.uint8)
        return {name: getattr(self, name) for name in _INDEX} | {"table": packed}

    @classmethod
    def from_arrays(
        cls, ranks: str, arrays: Mapping[str, Array], kind: type = np.uint16
    ) -> "Strategy":
        try:
            keys, starts, firsts, spans = (arrays[k].astype(t).ravel() for k, t in _INDEX.items())
            content = zlib.decompressobj().decompress(arrays["table"].data, _MOST_BYTES)
            table: Array = np.frombuffer(content, kind)
        except (KeyError, ValueError, zlib.error):
            raise InputError("its table is damaged") from None
        is_whole = 0 < len(keys) == len(starts) == len(firsts) == len(spans)
        if not is_whole or spans.max() > len(ranks):
            raise InputError("its table is damaged")
        return cls(ranks, keys, starts, firsts, spans, table)


@kernel
def entry_of(
    start: int, first: int, span: int, hand: int, rank: int, index_of: Array
) -> tuple[int, int]:
    """Return the row's start and the entry, for playing `rank` from the cards `hand` at a node."""
    rest = hand ^ 1 << lowest(of_rank(hand, rank))
    row = np.int64(start) + (index_of[rank] - first) * HANDS[span, size(rest)]
    return row, row + hand_number(rest, index_of)


def _key(history: Array, mine: Array, dealer: Array, count: Array) -> Array:
    """Return each node's key.

    The cards and who played them say all that is public, but for a go just now.
    """
    return np.asarray(history << 10 | mine << 2 | dealer << 1 | (count == 0))


@kernel
def _look_up(
    views: Array, keys: Array, starts: Array, firsts: Array, spans: Array, table: Array,
    index_of: Array, cards_within: Array, weights: Array,
) -> None:  # fmt: skip
    for i, view in enumerate(views):
        history = 0
        for place in range(view.plays):
            history = history << 4 | card_rank(view.played[place]) + 1
        key = history << 10 | np.int64(view.mine) << 2 | view.dealer << 1 | (view.count == 0)
        at = min(np.searchsorted(keys, key), len(keys) - 1)
        if view.phase != PEG or keys[at] != key or view.hand & ~cards_within[spans[at]]:
            continue
        cards = view.hand & ~cards_within[min(firsts[at], spans[at])]
        while cards:
            rank = lowest_rank(cards)
            entry = entry_of(starts[at], firsts[at], spans[at], view.hand, rank, index_of)[1]
            weights[i, rank] = table[entry] if entry < len(table) else 0
            cards ^= of_rank(cards, rank)
