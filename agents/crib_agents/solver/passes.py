"""One walk over the tree, which values one seat's actions against the other's strategy.

A strategy is a table: a weight for each entry. At a decision point, an action is taken in
proportion to its weight, and evenly if none is above zero. Regrets are such a table, which is what
regret matching means. So is a sum of strategies.

A walk fills one array, `flow`, in two passes:

1. Down. Each of the other seat's entries gets its reach: the chance that this seat is dealt the
   hand and plays it so. Each leaf pays our hands their net points, weighted by that reach.
2. Up. Each of our decision points passes a value on to the entry that led to it.

Our entries then hold counterfactual values: what each action earns, times the chance of getting
there if we always tried to. Both passes skip the nodes that the other seat's strategy never leads
to, where all of these are zero.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from crib_agents.parallel.executor import cores
from crib_agents.solver.deal import Deal
from crib_agents.solver.endings import NO_CARD
from crib_agents.solver.hands import HAND_OF, HANDS
from crib_agents.solver.simd import LANES, add_row
from crib_agents.solver.tree import PONE, NodeRow, Subtree, Tree
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array
from crib_env.errors import whole_number

Pass = Callable[[Array, Array], None]  # Given NODE[n], and int64[m]: which of them are reached.

ZERO = np.float32(0)
# Added to every weight, so that none above zero means all alike.
TRACE = np.float32(1e-20)
_UNREACHED = np.float32(1e-12)  # A smaller reach counts as none, which undoes the trace.
_NO_ACTION = np.float32(1e-30)  # What a hand's weights sum to if none of its cards fits.
_THREADS_PAY = 1 << 19  # Entries.
_U = np.uint64  # numba tests a signed index for being negative, which doubles a short loop.


class Walker:
    """Walks a tree on `workers` threads. No two write one entry, so the result is the same.

    With a `tremble`, the other seat slips into each action about that often, whatever its table.
    """

    def __init__(
        self, tree: Tree, deal: Deal, workers: int | None = None, tremble: float = 0.0
    ) -> None:
        workers = cores() if workers is None else whole_number("workers", workers, 1)
        self.tree, self.deal, self.flow = tree, deal, tree.table()
        self._tremble = np.float32(tremble)
        self._pool = ThreadPoolExecutor(workers)
        self._map = self._pool.map if workers > 1 and tree.entries > _THREADS_PAY else map

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def walk(self, seat: int, theirs: Array, up: Pass) -> float:
        """Return the mean net points of `seat` against the table `theirs`, playing as `up` says."""
        tree, flow = self.tree, self.flow
        flow[tree.root(seat)], flow[tree.root(seat ^ 1)] = 0, self.deal.weights[seat ^ 1]
        is_reached = np.empty(len(tree.nodes), bool)

        def down(part: Subtree) -> Array:
            arrays = tree.nodes, part.leaves, tree.endings, theirs, flow, is_reached, by_hand()
            _go_down(seat, part.first, part.stop, *arrays, self._tremble)
            return part.first + np.flatnonzero(is_reached[part.first : part.stop])

        top = down(tree.trunk)
        list(self._map(lambda part: up(tree.nodes, down(part)), tree.subtrees))
        up(tree.nodes, top)
        return float(self.deal.weights[seat] @ flow[tree.root(seat)]) / self.deal.total

    def value(self, seat: int, mine: Array, theirs: Array) -> float:
        """Return what the table `mine` earns in `seat`."""

        def up(nodes: Array, reached: Array) -> None:
            _follow(seat, nodes, reached, mine, self.flow, by_hand(), by_hand())

        return self.walk(seat, theirs, up)

    def best_value(self, seat: int, theirs: Array) -> float:
        """Return what a best response earns in `seat`."""

        def up(nodes: Array, reached: Array) -> None:
            take_best(seat, nodes, reached, self.flow, by_hand())

        return self.walk(seat, theirs, up)


def by_hand() -> Array:
    """Return room for a number for each hand at a node, so that kernels need not allocate."""
    return np.empty(HANDS[13, 4], np.float32)


@kernel
def _go_down(
    seat: int, first: int, stop: int, nodes: Array, leaves: Array, endings: Array, theirs: Array,
    flow: Array, is_reached: Array, totals: Array, tremble: np.float32,
) -> None:  # fmt: skip
    for at in range(first, stop):
        node = nodes[at]
        is_reached[at] = (at == 0 or is_reached[node.parent]) and _holds_any(node, seat ^ 1, flow)
        if not is_reached[at]:
            continue
        if node.seat == seat:
            for entry in entries(node):
                flow[entry] = 0
        else:
            spread_reach(node, theirs, flow, totals)
            if tremble:
                _add_slips(node, flow, totals, tremble)
        for leaf in range(node.first_leaf, node.first_leaf + node.leaves):
            _pay(leaves[leaf], seat, endings, flow, totals)


@kernel
def _holds_any(node: NodeRow, seat: int, flow: Array) -> bool:
    for hand in hands(node, seat):  # noqa: SIM110 (numba has no `any` of a generator)
        if flow[node.block[seat] + hand] > 0:
            return True
    return False


@kernel
def spread_reach(node: NodeRow, table: Array, flow: Array, totals: Array) -> None:
    """Share out the reach of each hand among its actions."""
    sum_weights(node, table, totals)
    for hand in hands(node, node.seat):
        totals[hand] = flow[node.block[node.seat] + hand] / totals[hand]
    for entry in entries(node):
        reach = weight(table, entry) * totals[hand_of(node, entry)]
        flow[entry] = reach if reach > _UNREACHED else ZERO


@kernel
def _add_slips(node: NodeRow, flow: Array, totals: Array, tremble: np.float32) -> None:
    for hand in hands(node, node.seat):
        totals[hand] = 1
    for entry in entries(node):
        totals[hand_of(node, entry)] += tremble
    for entry in entries(node):
        hand = hand_of(node, entry)
        flow[entry] = (flow[entry] + tremble * flow[node.block[node.seat] + hand]) / totals[hand]


@kernel
def _pay(leaf: NodeRow, seat: int, endings: Array, flow: Array, sums: Array) -> None:
    """For each pair of last cards, add: their reach × the ways to draw both × our net points."""
    net, left = endings[leaf.ending, np.int64(leaf.last == seat)], leaf.left
    lead, ways = np.int32(leaf.lead if seat == PONE else -leaf.lead), np.float32(leaf.ways)
    mine, theirs = _U(leaf.block[seat]), _U(leaf.block[seat ^ 1])
    if not leaf.cards[seat]:
        total = ZERO
        for j in hands(leaf, seat ^ 1):
            total += flow[theirs + j] * np.float32(left[j] * (lead + net[j, NO_CARD]))
        flow[mine] += ways * total
    elif not leaf.cards[seat ^ 1]:
        reach = ways * flow[theirs]
        for i in hands(leaf, seat):
            flow[mine + i] += reach * np.float32(left[i] * (lead + net[NO_CARD, i]))
    else:
        total, ahead = ZERO, np.float32(lead)
        for i in range(LANES):
            sums[i] = 0
        for j in hands(leaf, seat ^ 1):
            reach = flow[theirs + j] * np.float32(left[j])
            add_row(sums, net[j], reach)
            total += reach
        for i in hands(leaf, seat):
            # If they hold our rank, one card fewer is left for us.
            same = flow[theirs + i] * np.float32(left[i]) if i < leaf.span[seat ^ 1] else ZERO
            lacking = same * np.float32(net[i, i]) + same * ahead
            flow[mine + i] += ways * (np.float32(left[i]) * (sums[i] + total * ahead) - lacking)


@kernel
def _follow(
    seat: int, nodes: Array, reached: Array, table: Array, flow: Array, totals: Array, means: Array
) -> None:
    for at in reached[::-1]:
        if nodes[at].seat == seat:
            pass_mean_up(nodes[at], table, flow, totals, means)


@kernel
def pass_mean_up(node: NodeRow, table: Array, flow: Array, totals: Array, means: Array) -> None:
    """Pass up each hand's mean value, with its actions weighted by `table`. Fill `means` too."""
    for hand in hands(node, node.seat):
        totals[hand], means[hand] = _NO_ACTION, ZERO
    for entry in entries(node):
        hand, share = hand_of(node, entry), weight(table, entry)
        totals[hand] += share
        means[hand] += share * flow[entry]
    for hand in hands(node, node.seat):
        means[hand] /= totals[hand]
        flow[node.block[node.seat] + hand] += means[hand]


@kernel
def take_best(seat: int, nodes: Array, reached: Array, flow: Array, best: Array) -> None:
    """Pass up the value of each hand's best action, at each of the seat's reached nodes."""
    for at in reached[::-1]:
        node = nodes[at]
        if node.seat == seat:
            find_best(node, flow, best)
            for hand in hands(node, seat):
                flow[node.block[seat] + hand] += best[hand] if best[hand] > -np.inf else ZERO


@kernel
def find_best(node: NodeRow, flow: Array, best: Array) -> None:
    """Fill `best` with the value of each hand's best action; -inf if none of its cards fits."""
    for hand in hands(node, node.seat):
        best[hand] = -np.inf
    for entry in entries(node):
        best[hand_of(node, entry)] = max(best[hand_of(node, entry)], flow[entry])


@kernel
def sum_weights(node: NodeRow, table: Array, totals: Array) -> None:
    for hand in hands(node, node.seat):
        totals[hand] = _NO_ACTION
    for entry in entries(node):
        totals[hand_of(node, entry)] += weight(table, entry)


@kernel
def weight(table: Array, entry: int) -> Any:
    return max(table[entry], ZERO) + TRACE


@kernel
def entries(node: NodeRow) -> range:
    return range(_U(node.start), _U(node.start + node.size))


@kernel
def hands(node: NodeRow, seat: int) -> range:
    """Return the numbers of the hands that a seat may hold at a node, or at a leaf."""
    return range(_U(HANDS[node.span[seat], node.cards[seat]]))


@kernel
def hand_of(node: NodeRow, entry: int) -> Any:
    return HAND_OF[_U(node.hand_of + entry - node.start)]
