"""The public tree of the play: every sequence of cards and gos, whoever holds what.

A node is a moment at which one seat plays a card. That seat may hold many hands there, and a node
with a hand is a decision point. An action at a decision point is an entry: a rank that is played,
and the hand that is left. Regrets, probabilities and values are each one array over all entries.

The entries of a node are a matrix, with a row for each rank and a column for each hand that is
left. So the row of the card that was played is a vector over all that its seat may hold now. The
nodes below call that row the seat's `block`.

With a card or none each, nobody has a choice. That is a leaf. The module `build` makes the tree.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from crib_agents.solver.hands import HANDS
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array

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
        ("ways", "u2"),  # How many ways there are to draw the cards of its history.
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


class Subtree(NamedTuple):
    first: int  # Its nodes are those from `first` to `stop`.
    stop: int
    leaves: Array  # LEAF[n]


@dataclass(frozen=True, eq=False)
class Tree:
    """The tree of one deck.

    The `trunk` is the nodes of the first three cards. Below it, the `subtrees` share nothing.
    """

    ranks: str
    nodes: Array  # NODE[n], each after its parent
    trunk: Subtree
    subtrees: list[Subtree]
    endings: Array  # As `ending_points` gives them.
    entries: int

    @cached_property
    def decision_points(self) -> int:
        """How many decision points there are: hands that can be held, where they have a choice."""
        return _count_decision_points(self.nodes, np.empty(5, np.int64))

    def root(self, seat: int) -> slice:
        """Return a seat's block before its first card. No node has these entries."""
        hands = HANDS[len(self.ranks), 4]
        return slice(seat * hands, (seat + 1) * hands)

    def table(self) -> Array:
        return np.zeros(self.entries, np.float32)


@kernel
def _count_decision_points(nodes: Array, hands: Array) -> int:
    """Count the decision points of NODE[n].

    `hands`, int64[5], is room to count hands by size, as one index after another is allowed.
    """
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
