"""The public tree of the play: every sequence of cards and gos, whoever holds what.

A node is a moment at which one seat plays a card. That seat may hold many hands there, and a node
with a hand is a decision point. An action at a decision point is an entry: a rank that is played,
and the hand that is left. Regrets, probabilities and values are each one array over all entries.

The entries of a node are a matrix, with a row for each rank and a column for each hand that is
left. So the row of the card that was played is a vector over all that its seat may hold now. The
nodes below call that row the seat's `block`.

With a card or none each, nobody has a choice. That is a leaf, and the engine plays it out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from crib_agents.solver.endings import ending_key, ending_points
from crib_agents.solver.hands import HAND_OF_START, HANDS, hands_of, orderings, ways
from crib_agents.support.machine import check_memory
from crib_env.cards import RANKS
from crib_env.engine.kernel import kernel
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import Array
from crib_env.engine.sets import pips

NodeRow: TypeAlias = Any
PONE, DEALER = 0, 1

# By seat, its `block`, its `span` and how many `cards` it holds; by index, how many are `left`.
_SHARED = [("block", "u4", 2), ("left", "u1", 13), ("span", "u1", 2), ("cards", "u1", 2)]
NODE = np.dtype(
    [
        ("start", "u4"),  # Its first entry.
        ("parent", "u4"),
        ("first_leaf", "u4"),  # Among those of its subtree.
        ("size", "u2"),  # How many entries it has.
        ("hand_of", "u2"),  # Where its part of HAND_OF starts.
        ("history", "u4"),  # Every card so far, written as a pile is.
        ("pile", "u4"),
        *_SHARED,
        ("ways", "u2"),  # To draw the cards of the history from the deck.
        ("leaves", "u1"),  # How many are its children.
        ("seat", "u1"),
        ("first", "u1"),  # The first index that fits the count.
        ("count", "u1"),
        ("plays", "u1"),
        ("played_by", "u1"),  # Bit i is the seat that played card i.
        ("scores", "u1", 2),
    ],
    align=True,
)
LEAF = np.dtype(
    [*_SHARED, ("ways", "u2"), ("ending", "u2"), ("lead", "i1"), ("last", "u1")], align=True
)

# No subtree of the full deck has more, and a smaller deck's are parts of those.
_MOST_NODES, _MOST_LEAVES = 13_000, 77_000
_NODES, _LEAVES, _ENTRIES = range(3)
_FULL_DECK_BYTES = 2.3e9  # For the tree and three tables. It grows faster than ranks ** 6.


class Subtree(NamedTuple):
    first: int  # Its nodes are those from `first` to `stop`.
    stop: int
    leaves: Array  # LEAF[n]


@dataclass(frozen=True, eq=False)
class Tree:
    """The `trunk` is the nodes of the first three cards. Below it, the `subtrees` share nothing."""

    ranks: str
    nodes: Array  # NODE[n], each after its parent
    trunk: Subtree
    subtrees: list[Subtree]
    endings: Array  # As `ending_points` gives them.
    entries: int

    @cached_property
    def decision_points(self) -> int:
        """Only hands that can be held count, and only where they have a choice."""
        return _count_decision_points(self.nodes, np.empty(5, np.int64))

    def root(self, seat: int) -> slice:
        """A seat's block before its first card. No node has these entries."""
        hands = HANDS[len(self.ranks), 4]
        return slice(seat * hands, (seat + 1) * hands)

    def table(self) -> Array:
        return np.zeros(self.entries, np.float32)


class Deal(NamedTuple):
    """How often each pair of hands is held: `weights` of each × the ways to draw both / `total`."""

    weights: Array  # float64[seat, hands]
    total: float


def deal_of(tree: Tree, shares: Array | None = None) -> Deal:
    """By default a fair deal. `shares`, float[seat, hands], is how often each seat keeps each."""
    span = len(tree.ranks)
    hands, deck = hands_of(4, span), np.full(span, 4)
    weights = np.tile(orderings(span), (2, 1))
    if shares is not None:
        alone = ways(deck, hands, hands_of(0, span), np.ones(1))
        weights = shares / alone
    weights = weights / weights.mean(axis=1, keepdims=True)
    return Deal(weights, float(weights[PONE] @ ways(deck, hands, hands, weights[DEALER])))


def rank_order(ranks: str) -> Array:
    """int64[len(ranks)]: the rank of each index."""
    return np.array(sorted(map(RANKS.index, ranks), reverse=True))


def index_order(ranks: str) -> Array:
    """int64[13]: the index of each rank that is in the deck."""
    index_of = np.zeros(len(RANKS), np.int64)
    index_of[rank_order(ranks)] = range(len(ranks))
    return index_of


def span_cards(ranks: str) -> Array:
    """int64[len(ranks) + 1]: for each span, the set of the cards within it."""
    return np.cumsum([0, *(15 << 4 * rank_order(ranks))])


def check_room(ranks: str) -> None:
    """Refuse a game that there is too little memory to solve or to judge."""
    needed = _FULL_DECK_BYTES * (len(ranks) / len(RANKS)) ** 6
    remedy = "Close other programs, or choose fewer ranks, such as 456T."
    check_memory(f"The tree of {len(ranks)} ranks", needed, remedy)


def build_tree(ranks: str) -> Tree:
    """`ranks` is a string such as "456T"."""
    check_room(ranks)
    rank_of, span = rank_order(ranks), len(ranks)
    # Pages that are never written take no memory.
    nodes, room = np.zeros(span**2 * _MOST_NODES, NODE), np.zeros(_MOST_LEAVES, LEAF)
    keys, spare = np.zeros(_MOST_LEAVES, np.int64), np.zeros(1, NODE)
    used, numbers = np.array([1, 0, 2 * HANDS[span, 4]]), dict[int, int]()

    def grow(root: int, plays: int) -> Subtree:
        first, used[_LEAVES] = int(used[_NODES]), 0
        _grow(root, plays, nodes, room, keys, used, spare, rank_of)
        leaves = room[: used[_LEAVES]].copy()
        distinct, which = np.unique(keys[: len(leaves)], return_inverse=True)
        leaves["ending"] = np.take(
            [numbers.setdefault(key, len(numbers)) for key in distinct.tolist()], which
        )
        return Subtree(first, int(used[_NODES]), leaves)

    root = nodes[:1]
    root["block"], root["span"], root["cards"], root["ways"] = (0, HANDS[span, 4]), span, 4, 1
    root["left"][0, :span] = 4
    _open_root(nodes, used)
    trunk = grow(0, 2)._replace(first=0)
    subtrees = [grow(top, 8) for top in np.flatnonzero(nodes["plays"][: trunk.stop] == 2).tolist()]
    # Most endings are alike, and the few that differ stay in the processor's cache.
    points = ending_points(np.array(list(numbers)), rank_of)
    _, firsts, alike = np.unique(
        points.reshape(len(points), -1).view(f"V{points[0].size}"), True, True
    )
    for subtree in subtrees:
        subtree.leaves["ending"] = alike.ravel()[subtree.leaves["ending"]]
    return Tree(ranks, nodes[: used[_NODES]], trunk, subtrees, points[firsts], int(used[_ENTRIES]))


@kernel
def _grow(
    root: int, plays: int, nodes: Array, leaves: Array, keys: Array, used: Array, spare: Array,
    rank_of: Array,
) -> None:  # fmt: skip
    """Add all that follows a node, down to nodes with so many `plays`. `spare` is NODE[1]."""
    at, following = root, used[_NODES]
    while at < used[_NODES] and nodes[at].plays < plays:
        node, after = nodes[at], spare[0]
        node.first_leaf = used[_LEAVES]
        for index in range(node.first, node.span[node.seat]):
            if node.left[index]:
                spare[0] = node
                after.parent, after.leaves = at, 0
                _play(after, index, rank_of[index])
                if after.cards[PONE] > 1 or after.cards[DEALER] > 1:
                    _branch(spare, nodes, used, rank_of)
                elif _is_possible(after):
                    _write_leaf(after, leaves[used[_LEAVES]])
                    keys[used[_LEAVES]] = ending_key(_pile(after), after.count)
                    used[_LEAVES] += 1
                    node.leaves += 1
        at, following = following, following + 1


@kernel
def _play(node: NodeRow, index: int, rank: int) -> None:
    seat = node.seat
    node.cards[seat] -= 1
    node.block[seat] = node.start + (index - node.first) * HANDS[node.span[seat], node.cards[seat]]
    node.ways *= node.left[index]
    node.left[index] -= 1
    node.scores[seat] += pegs(peg_options(_pile(node), node.count), rank)
    node.history, node.pile = node.history << 4 | rank + 1, node.pile << 4 | rank + 1
    node.count += pips(rank)
    node.played_by |= seat << node.plays
    node.plays += 1


@kernel
def _pile(node: NodeRow) -> Any:
    """As wide as the engine's."""
    return np.int64(node.pile)


@kernel
def _branch(spare: Array, nodes: Array, used: Array, rank_of: Array) -> None:
    """After a card: the other seat plays; or it cannot, and this one does; or neither can."""
    after = spare[0]
    last, fits = after.seat, 0
    while fits < len(rank_of) and after.count + pips(rank_of[fits]) > 31:
        fits += 1
    for seat in (last ^ 1, last ^ 0):
        if after.cards[seat] and fits < after.span[seat]:
            _add_node(after, seat, fits, nodes, used)
            after.span[seat] = fits
    after.scores[last] += after.count < 31
    after.pile = after.count = 0
    _add_node(after, last ^ 1 if after.cards[last ^ 1] else last ^ 0, 0, nodes, used)


@kernel
def _add_node(state: NodeRow, seat: int, first: int, nodes: Array, used: Array) -> None:
    if _is_possible(state):
        nodes[used[_NODES]] = state
        _open(nodes[used[_NODES]], seat, first, used)
        used[_NODES] += 1


@kernel
def _open(node: NodeRow, seat: int, first: int, used: Array) -> None:
    """Give a node its seat and its entries."""
    span, cards = node.span[seat], node.cards[seat]
    node.seat, node.first, node.start = seat, first, used[_ENTRIES]
    node.size = (span - first) * HANDS[span, cards - 1]
    node.hand_of = HAND_OF_START[span, cards] + first * HANDS[span, cards - 1]
    used[_ENTRIES] += node.size


@kernel
def _open_root(root: Array, used: Array) -> None:
    _open(root[0], PONE, 0, used)


@kernel
def _is_possible(node: NodeRow) -> bool:
    """Whether enough cards are left for both seats to hold what their gos allow."""
    for seat in range(2):
        wanted = node.cards[seat] + node.cards[seat ^ 1] * (node.span[seat ^ 1] <= node.span[seat])
        for index in range(node.span[seat]):
            wanted -= node.left[index]
        if wanted > 0:
            return False
    return True


@kernel
def _write_leaf(after: NodeRow, leaf: NodeRow) -> None:
    leaf.ways, leaf.lead = after.ways, np.int64(after.scores[PONE]) - after.scores[DEALER]
    leaf.last = after.seat
    for seat in range(2):
        leaf.block[seat], leaf.span[seat] = after.block[seat], after.span[seat]
        leaf.cards[seat] = after.cards[seat]
    for index in range(len(leaf.left)):
        leaf.left[index] = after.left[index]


@kernel
def _count_decision_points(nodes: Array, hands: Array) -> int:
    """`hands`, int64[5], is room to count them by size, as one index after another is allowed."""
    points = 0
    for node in nodes:
        cards: Any = np.int64(node.cards[node.seat])
        hands[0], hands[1:] = 1, 0
        for index in range(node.span[node.seat]):
            if index == node.first:  # Take away the hands in which no rank fits, or only one.
                points -= hands[cards]
                for fitting in range(node.first, node.span[node.seat]):
                    for taken in range(1, min(node.left[fitting], cards) + 1):
                        points -= hands[cards - taken]
            for size in range(cards, 0, -1):
                for taken in range(1, min(node.left[index], size) + 1):
                    hands[size] += hands[size - taken]
        points += hands[cards]
    return points
