"""Discounted CFR (Brown and Sandholm, 2019), with alternating updates.

Each decision point keeps a regret for each action: how much more it would have earned so far by
always taking that one. It plays in proportion to the regrets above zero. The average of the
strategies that this gives tends to an equilibrium. Discounting lets early mistakes fade.
"""

import numpy as np

from crib_agents.solver.passes import ZERO, Walker, by_hand, entries, hand_of, pass_mean_up
from crib_agents.solver.tree import DEALER, PONE
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array

# After iteration t, regrets above zero are scaled by t^ALPHA / (t^ALPHA + 1), and those below by
# the same with BETA. The average gives the iteration the weight t^GAMMA.
ALPHA, BETA, GAMMA = 1.5, 0, 2
_NEGLIGIBLE = np.float32(1e-25)  # Left alone, a regret would fade into the slow denormal numbers.


class CFR:
    """The solver. Its whole state is `iterations` and the two tables `regrets` and `average`."""

    def __init__(self, walker: Walker) -> None:
        self.walker, self.iterations = walker, 0
        self.regrets, self.average = walker.tree.table(), walker.tree.table()

    def iterate(self) -> None:
        self.iterations += 1
        for seat in (PONE, DEALER):
            self._update(seat)

    def _update(self, seat: int) -> None:
        t, regrets, flow = self.iterations, self.regrets, self.walker.flow
        keep, forgive = (np.float32(t**power / (t**power + 1)) for power in (ALPHA, BETA))

        def up(nodes: Array, reached: Array) -> None:
            _add_regrets(seat, nodes, reached, flow, regrets, keep, forgive, by_hand(), by_hand())
            # The way down has just worked out the other seat's reach, which is what is averaged.
            _add_to_average(seat ^ 1, nodes, reached, flow, self.average, np.float32(t**GAMMA))

        self.walker.walk(seat, regrets, up)

    def bounds(self) -> tuple[float, float]:
        """Return the least that pone's average strategy earns, and the most the dealer's gives.

        Pone's value at equilibrium lies between, and half the gap is the exploitability.
        """
        best = self.walker.best_value
        return -best(DEALER, self.average), best(PONE, self.average)


@kernel
def _add_regrets(
    seat: int, nodes: Array, reached: Array, flow: Array, regrets: Array, keep: np.float32,
    forgive: np.float32, totals: Array, means: Array,
) -> None:  # fmt: skip
    for at in reached[::-1]:
        node = nodes[at]
        if node.seat == seat:
            pass_mean_up(node, regrets, flow, totals, means)
            for entry in entries(node):
                regret = regrets[entry] + (flow[entry] - means[hand_of(node, entry)])
                regret *= keep if regret > 0 else forgive
                regrets[entry] = regret if abs(regret) > _NEGLIGIBLE else ZERO


@kernel
def _add_to_average(
    seat: int, nodes: Array, reached: Array, flow: Array, average: Array, weight: np.float32
) -> None:
    for at in reached:
        if nodes[at].seat == seat:
            for entry in entries(nodes[at]):
                average[entry] += weight * flow[entry]
