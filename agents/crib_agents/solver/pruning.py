"""A solution that is small enough to ship: for the hands that are really kept, and only its
likely nodes."""

import numpy as np

from crib_agents.solver.build import build_tree
from crib_agents.solver.cfr import CFR
from crib_agents.solver.deal import deal_of
from crib_agents.solver.passes import Walker, by_hand, entries, hand_of, hands, sum_weights, weight
from crib_agents.solver.strategy import Strategy
from crib_agents.solver.tree import DEALER, PONE
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array

_WHOLE = 60  # A probability of one. Coarse steps compress well.


def solve_blueprint(
    ranks: str, shares: Array, iterations: int, tremble: float, least: float, workers: int
) -> tuple[Strategy, float]:
    """Return a pruned strategy with a uint8 table, and its exploitability before pruning.

    `shares` is as for `deal_of`, and `tremble` as for `Walker`.
    """
    tree = build_tree(ranks)
    deal = deal_of(tree, shares)
    with Walker(tree, deal, workers, tremble) as walker:
        cfr = CFR(walker)
        for _ in range(iterations):
            cfr.iterate()
        average = cfr.average
        del cfr  # Its regrets make room for the strategy.
        _drop_slips(tree.nodes, average, tremble, by_hand())
        strategy = prune(walker, average, least)
    del walker
    with Walker(tree, deal, workers) as walker:
        return strategy, sum(walker.best_value(seat, average) for seat in (PONE, DEALER)) / 2


def prune(walker: Walker, table: Array, least: float) -> Strategy:
    """Return a table as a strategy, without the nodes that matter little.

    Those are the nodes that under `least` of the deals reach, or where one seat plays alone.
    """
    nodes = walker.tree.nodes
    reached = nodes["ways"] / walker.deal.total
    for seat in (PONE, DEALER):
        walker.value(seat ^ 1, table, table)
        _times_reach(seat, nodes, walker.flow, reached)
    kept = nodes[(reached >= least) & (nodes["cards"].min(axis=1) > 0)]
    kept = kept[kept["cards"][np.arange(len(kept)), kept["seat"]] > 1]
    small = np.zeros(int(kept["size"].sum()), np.uint8)
    _round_and_pack(kept, table, small, by_hand())
    return Strategy.at(walker.tree.ranks, kept, small)


@kernel
def _drop_slips(nodes: Array, table: Array, tremble: float, totals: Array) -> None:
    """Take the slips out of the average. They are there to be answered, and not to be made."""
    for node in nodes:
        sum_weights(node, table, totals)
        for entry in entries(node):
            table[entry] = max(weight(table, entry) / totals[hand_of(node, entry)] - tremble, 0)


@kernel
def _times_reach(seat: int, nodes: Array, flow: Array, reached: Array) -> None:
    """Multiply each node's `reached` by the seat's reach there.

    It is approximate: each card that is still held is taken to be one of four.
    """
    for at, node in enumerate(nodes):
        total = 0.0
        for hand in hands(node, seat):
            total += flow[node.block[seat] + hand]
        reached[at] *= total * 4.0 ** node.cards[seat]


@kernel
def _round_and_pack(nodes: Array, table: Array, small: Array, totals: Array) -> None:
    """Round the nodes' entries into `small`, and move each node's `start` to its place there."""
    start = 0
    for node in nodes:
        sum_weights(node, table, totals)
        for entry in entries(node):
            share = weight(table, entry) / totals[hand_of(node, entry)]
            small[start + np.int64(entry) - node.start] = round(_WHOLE * share)
        node.start = start
        start += node.size
