"""Building the public tree, a card at a time."""

from typing import Any

import numpy as np

from crib_agents.solver.endings import ending_key, ending_points
from crib_agents.solver.hands import HAND_OF_START, HANDS, rank_order
from crib_agents.solver.tree import DEALER, LEAF, NODE, PONE, NodeRow, Subtree, Tree
from crib_agents.support.machine import check_memory
from crib_env.cards import RANKS
from crib_env.engine.kernel import kernel
from crib_env.engine.play import go_points, next_seat
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import NONE, Array
from crib_env.engine.sets import pips

# No subtree of the full deck has more, and a smaller deck's are parts of those.
_MOST_NODES, _MOST_LEAVES = 13_000, 77_000
_NODES, _LEAVES, _ENTRIES = range(3)
_FULL_DECK_BYTES = 2.5e9  # The tree and three tables. It grows faster than ranks ** 6.


def check_room(ranks: str) -> None:
    """Refuse a game that there is too little memory to solve or to judge."""
    needed = _FULL_DECK_BYTES * (len(ranks) / len(RANKS)) ** 6
    remedy = "Close other programs, or choose fewer ranks, such as 456T."
    check_memory(f"The tree of {len(ranks)} ranks", needed, remedy)


def build_tree(ranks: str) -> Tree:
    """Build the tree of the play for a deck of `ranks`, such as "456T"."""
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
    contents = points.reshape(len(points), -1).view(f"V{points[0].size}").ravel()
    _, firsts, alike = np.unique(contents, return_index=True, return_inverse=True)
    for subtree in subtrees:
        subtree.leaves["ending"] = alike[subtree.leaves["ending"]]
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
    """Return the pile as an int64, which is how the engine takes it."""
    return np.int64(node.pile)


@kernel
def _branch(spare: Array, nodes: Array, used: Array, rank_of: Array) -> None:
    """Add a node for each way that the play can go on after a card, since hands are hidden."""
    after = spare[0]
    last: Any = np.int64(after.seat)
    fits = 0  # The ranks run downwards, and this is the first that keeps the count within 31.
    while fits < len(rank_of) and after.count + pips(rank_of[fits]) > 31:
        fits += 1
    while True:
        seat = next_seat(last, _may_play(after, last ^ 1, fits), _may_play(after, last, fits))
        if seat == NONE:
            break
        _add_node(after, seat, fits, nodes, used)
        after.span[seat] = fits  # From here on, this seat has said go.
    after.scores[last] += go_points(after.count, False, 0)
    after.pile = after.count = 0
    _add_node(after, next_seat(last, after.cards[last ^ 1] > 0, True), 0, nodes, used)


@kernel
def _may_play(node: NodeRow, seat: int, fits: int) -> bool:
    return bool(node.cards[seat] > 0 and fits < node.span[seat])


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
    """Tell whether enough cards are left for both seats to hold what their gos allow."""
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
