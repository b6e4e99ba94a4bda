"""The best response to a table, and the decision points at which that table gives points away.

A response in one seat does better than the table itself would in that seat. The gain is exactly
the sum, over the table's decision points, of how often it gets there times what its choice loses.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crib_agents.solver.hands import hands_of, rank_order, ways
from crib_agents.solver.passes import (
    Walker,
    by_hand,
    entries,
    find_best,
    hand_of,
    hands,
    spread_reach,
    take_best,
)
from crib_agents.solver.strategy import Strategy
from crib_agents.solver.tree import DEALER, PONE
from crib_env.cards import RANKS
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import ROLES, Array

# `entry` is that of the better play.
_LOSS = np.dtype([("node", "i8"), ("entry", "i8"), ("points", "f8")])
_LEAST_LOSS = 2e-6  # Points a deal. No smaller one is listed.
_OUTWEIGHS = np.float32(1e12)
_ROOM = 1 << 14  # For the losses of one subtree.


@dataclass(frozen=True)
class Mistake:
    """A decision point at which a table loses points.

    Cards are ranks. In `played`, the other seat's are in brackets.
    """

    role: str
    hand: str
    played: str
    count: int
    plays: dict[str, float]  # How often the table plays each rank here.
    better: str
    frequency: float  # The share of the deals in this role that get here.
    loss: float  # In net points, each time.


class Judgement(NamedTuple):
    """A table's best response, and what the table loses to it, in net points a deal."""

    self_play: float  # Pone's.
    responses: tuple[float, float]  # What the response earns as pone, and as dealer.
    losses: dict[str, list[float]]  # By role, at the first, second and third card.
    mistakes: list[Mistake]  # The costliest first.
    response: Strategy


def judge(walker: Walker, table: Array, most_mistakes: int = 10) -> Judgement:
    """Find the best response to `table`, and the table's costliest mistakes.

    `table` is changed into its own reach, which is the same strategy.
    """
    tree = walker.tree
    to_reach(walker, table)
    response, totals = np.zeros(tree.entries, np.uint16), {}
    values, mistakes = list[float](), list[Mistake]()
    for seat in (PONE, DEALER):
        value, by_card, losses = _respond(walker, seat, table, response)
        worst = losses[np.argsort(-losses["points"], kind="stable")[:most_mistakes]]
        mistakes += [_mistake(walker, table, *each) for each in worst.tolist()]
        values.append(value)
        totals[ROLES[seat]] = by_card.tolist()
    mistakes.sort(key=lambda mistake: -mistake.frequency * mistake.loss)
    self_play = walker.value(PONE, table, table)
    strategy = Strategy.of(tree, response)
    return Judgement(self_play, (values[0], values[1]), totals, mistakes[:most_mistakes], strategy)


def retry_response(walker: Walker, response: Array, table: Array) -> tuple[float, float, float]:
    """Value a response against a table that it was not made for.

    Return that table's `self_play`, and what the response earns as pone and as dealer. Where the
    response is left open, it plays as the table does.
    """
    mine = np.multiply(response, _OUTWEIGHS, dtype=np.float32)
    mine += table
    return (
        walker.value(PONE, table, table),
        walker.value(PONE, mine, table),
        walker.value(DEALER, mine, table),
    )


def to_reach(walker: Walker, table: Array) -> None:
    for seat in (PONE, DEALER):
        table[walker.tree.root(seat)] = walker.deal.weights[seat]
    _spread_all(walker.tree.nodes, table, by_hand())


def _respond(
    walker: Walker, seat: int, reach: Array, response: Array
) -> tuple[float, Array, Array]:
    """Mark the best entries. Return their value, the table's loss by card, and its _LOSS[n]."""
    flow, total, found = walker.flow, walker.deal.total, {}

    def up(nodes: Array, reached: Array) -> None:
        take_best(seat, nodes, reached, flow, by_hand())
        by_card, losses = np.zeros(3), np.empty(_ROOM, _LOSS)
        room = by_hand(), by_hand(), by_hand()
        listed = _compare(
            seat, nodes, reached, flow, reach, response, total, by_card, losses, *room
        )
        found[int(reached[0]) if len(reached) else -1] = by_card, losses[:listed].copy()

    value = walker.walk(seat, reach, up)
    by_card, losses = zip(*(found[first] for first in sorted(found)), strict=True)
    return value, np.sum(by_card, axis=0), np.concatenate(losses)


@kernel
def _spread_all(nodes: Array, table: Array, totals: Array) -> None:
    for node in nodes:
        spread_reach(node, table, table, totals)


@kernel
def _compare(
    seat: int, nodes: Array, reached: Array, flow: Array, reach: Array, response: Array,
    total: float, by_card: Array, losses: Array, best: Array, spread: Array, lost: Array,
) -> int:  # fmt: skip
    listed = 0
    for at in reached:
        node = nodes[at]
        if node.seat != seat or node.cards[seat] == 1:
            continue
        find_best(node, flow, best)
        for hand in hands(node, seat):
            spread[hand] = lost[hand] = 0
        for entry in entries(node):
            hand = hand_of(node, entry)
            spread[hand] += best[hand] - flow[entry]
            lost[hand] += reach[entry] * (best[hand] - flow[entry])
        for entry in entries(node):
            hand = hand_of(node, entry)
            # Where all actions are worth the same, the response is left open.
            if spread[hand] > 0 and flow[entry] == best[hand]:
                response[entry], spread[hand], points = 1, 0, lost[hand] / total
                by_card[4 - node.cards[seat]] += points
                if points > _LEAST_LOSS and listed < len(losses):
                    loss = losses[listed]
                    loss.node, loss.entry, loss.points = at, entry, points
                    listed += 1
    return listed


def _mistake(walker: Walker, reach: Array, at: int, better: int, points: float) -> Mistake:
    node, names = walker.tree.nodes[at], [RANKS[rank] for rank in rank_order(walker.tree.ranks)]
    seat, start = int(node["seat"]), int(node["start"])
    span, cards, block = (node[name].tolist() for name in ("span", "cards", "block"))
    rests = hands_of(cards[seat] - 1, span[seat]).tolist()
    actions = [(index, rest) for index in range(node["first"], span[seat]) for rest in rests]
    index, rest = actions[better - start]
    hand = sorted([index, *rest])
    own = {
        names[each]: float(reach[start + place])
        for place, (each, others) in enumerate(actions)
        if sorted([each, *others]) == hand
    }
    theirs = hands_of(cards[seat ^ 1], span[seat ^ 1])
    their_reach = walker.flow[block[seat ^ 1] :][: len(theirs)].astype(np.float64)
    [drawn] = ways(node["left"].astype(np.int64), np.array([hand]), theirs, their_reach)
    frequency = float(sum(own.values()) * int(node["ways"]) * drawn / walker.deal.total)
    played = [RANKS[int(digit, 16) - 1] for digit in f"{node['history']:x}" if digit != "0"]
    by_seat = (int(node["played_by"]) >> place & 1 for place in range(len(played)))
    return Mistake(
        role=ROLES[seat],
        hand=" ".join(names[each] for each in reversed(hand)),
        played=" ".join(
            card if who == seat else f"({card})" for card, who in zip(played, by_seat, strict=True)
        ),
        count=int(node["count"]),
        plays={name: share / sum(own.values()) for name, share in own.items() if share},
        better=names[index],
        frequency=frequency,
        loss=points / frequency,
    )
