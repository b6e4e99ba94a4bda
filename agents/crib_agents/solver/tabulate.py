"""A table from the answers of whoever plays: ask at each decision point that its own play leads to.

A **holding** is what a seat knows as the play begins, as a VIEW row: in the pegging game just its
four cards, and in a whole game also its discards, the starter and the scores.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crib_agents.solver.hands import hands_of, index_order, rank_order, span_cards
from crib_agents.solver.strategy import entry_of
from crib_agents.solver.tree import PONE, NodeRow, Tree
from crib_env.engine.chance import fold_in, game_id, view_seed
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import NONE, PEG, PLAY_RANK, VIEW, Array, ViewRow
from crib_env.engine.sets import lowest, lowest_rank, of_rank, size, without_lowest
from crib_env.rules import FULL_BOARD

# Given VIEW[n], and if wanted each one's holding and earlier views, gives float[n, 28].
Ask = Callable[[Array, list[Array]], Array]

_BATCH = 2048  # Questions at a time, so that their observations stay in the cache.


class Answers(NamedTuple):
    entries: Array  # int64[n]
    reach: Array  # float32[n]: to be added to those entries of the table
    questions: int


def pegging_holdings(ranks: str, seat: int, seed: int) -> Array:
    """Return each hand of the pegging game, in the order of their numbers, VIEW[hands]."""
    hands = rank_order(ranks)[hands_of(4, len(ranks))]
    suits = np.tril(hands[:, :, None] == hands[:, None, :], -1).sum(axis=2)
    views = np.zeros(len(hands), VIEW)
    views["hand"] = views["kept"] = (1 << 4 * hands + suits).sum(axis=1)
    views["seed"] = np.random.default_rng([seed, seat]).integers(2**63, size=len(hands))
    views["played"], views["starter"], views["target"] = NONE, NONE, FULL_BOARD
    views["phase"], views["dealer"], views["on_move"] = PEG, seat, seat == PONE
    return views


class Tabulator:
    """Asks a player for its table.

    With a `least_reach`, rarer lines are followed only now and then, and count for more.
    """

    def __init__(self, tree: Tree, least_reach: float = 0.0) -> None:
        self._tree, self._least = tree, least_reach
        nodes, rows = tree.nodes, np.arange(len(tree.nodes))
        rows = rows[nodes["cards"][rows, nodes["seat"]] > 1]  # A last card is no choice.
        blocks = nodes["block"][rows, nodes["seat"][rows]].astype(np.int64)
        order = blocks.argsort(kind="stable")
        self._nodes, self._blocks = rows[order], blocks[order]
        self._orders = index_order(tree.ranks), span_cards(tree.ranks)

    def ask(self, ask: Ask, holdings: Array, weights: Array, with_past: bool = False) -> Answers:
        """Return each entry's reach, for one seat's VIEW[n], each held as often as its weight."""
        rng = np.random.default_rng(holdings["seed"].tolist())
        owners, reach = np.arange(len(holdings)), np.ones(len(holdings))
        past = [holdings] if with_past else []
        rows = np.full(len(holdings), self._tree.root(int(holdings["dealer"][0])).start)
        found, questions = list[tuple[Array, Array]](), 0
        for _ in range(3):  # The seat's first card, its second and its third.
            lines, views, options = self._next_views(holdings, owners, rows)
            past = [earlier.take(lines) for earlier in past]
            shares, asked = _shares(ask, views, past, options)
            shares *= reach[lines, None]
            taken = np.flatnonzero(shares)
            chosen, reach = options.ravel().take(taken), shares.take(taken)
            owners, questions = owners[lines[taken // 4]], questions + asked
            found.append((chosen["entry"], (reach * weights[owners]).astype(np.float32)))
            goes_on = reach >= self._least * rng.random(len(reach)) if self._least else slice(None)
            rows, owners = chosen["row"][goes_on], owners[goes_on]
            reach = np.maximum(reach[goes_on], self._least)
            if with_past:
                past = [each.take(taken[goes_on] // 4) for each in (*past, views)]
        entries, amounts = map(np.concatenate, zip(*found, strict=True))
        return Answers(entries, amounts, questions)

    def _next_views(
        self, holdings: Array, owners: Array, rows: Array
    ) -> tuple[Array, Array, Array]:
        """Return the decision points that follow the `rows` played.

        Each has the place of the row that it follows, its view, and its _OPTION[4].
        """
        firsts, stops = (self._blocks.searchsorted(rows, side) for side in ("left", "right"))
        most = int((stops - firsts).sum())
        lines, views = np.empty(most, np.int64), np.empty(most, VIEW)
        options = np.empty((most, 4), _OPTION)
        found = _write_views(
            holdings, owners, firsts, stops, self._nodes, self._tree.nodes, *self._orders,
            lines, views, options,
        )  # fmt: skip
        return lines[:found], views[:found], options[:found]


_OPTION = np.dtype([("row", "i4"), ("entry", "i4"), ("rank", "i4")])  # A rank of NONE is no option.


def _shares(ask: Ask, views: Array, past: list[Array], options: Array) -> tuple[Array, int]:
    """Return how often each option is taken, float64[n, 4], and how many views had a choice."""
    shares, choices = np.zeros(options.shape), np.flatnonzero(options["rank"][:, 1] != NONE)
    shares[:, 0] = 1
    for first in range(0, len(choices), _BATCH):
        batch = choices[first : first + _BATCH]
        answer = ask(views.take(batch), [earlier.take(batch) for earlier in past])
        _read_answer(answer, batch, options, shares)
    return shares, len(choices)


@kernel
def _read_answer(answer: Array, batch: Array, options: Array, shares: Array) -> None:
    for row, at in enumerate(batch):
        for place, option in enumerate(options[at]):
            if option.rank != NONE:
                shares[at, place] = answer[row, PLAY_RANK + option.rank]


@kernel
def _write_views(
    holdings: Array, owners: Array, firsts: Array, stops: Array, following: Array, nodes: Array,
    index_of: Array, cards_within: Array, lines: Array, views: Array, options: Array,
) -> int:  # fmt: skip
    found = 0
    for line, owner in enumerate(owners):
        for at in following[firsts[line] : stops[line]]:
            views[found] = holdings[owner]
            node, view = nodes[at], views[found]
            if not _advance_view(view, node, cards_within):
                continue
            key = fold_in(view.seed, at)
            view.seed, view.episode_id = view_seed(key), game_id(key)
            span, cards = node.span[node.seat], view.hand & ~cards_within[node.first]
            for option in options[found]:
                option.rank = lowest_rank(cards) if cards else NONE
                if cards:
                    row, entry = entry_of(
                        node.start, node.first, span, view.hand, option.rank, index_of
                    )
                    option.row, option.entry = row, entry
                    cards ^= of_rank(cards, option.rank)
            lines[found] = line
            # A third card that is forced needs no weight, and leads to no choice.
            found += node.cards[node.seat] > 2 or options[found, 1].rank != NONE
    return found


@kernel
def _advance_view(view: ViewRow, node: NodeRow, cards_within: Array) -> bool:
    """Turn a holding into its view at a node. False if the seat cannot be there with a card."""
    seat, unseen = node.seat, ~(view.kept | view.discards)
    if view.starter != NONE:
        unseen &= ~(1 << view.starter)
    for place in range(node.plays):
        rank = (np.int64(node.history) >> 4 * (node.plays - 1 - place) & 15) - 1
        if node.played_by >> place & 1 == seat:
            view.played[place] = lowest(of_rank(view.hand, rank))
            view.hand ^= 1 << view.played[place]
            view.mine |= 1 << place
            continue
        cards = of_rank(unseen, rank)
        if not cards:
            return False
        while without_lowest(cards):  # The other seat's suits are named from the spade down.
            cards = without_lowest(cards)
        view.played[place] = lowest(cards)
        unseen ^= cards
    view.pile, view.count, view.plays, view.on_move = node.pile, node.count, node.plays, True
    view.my_score += node.scores[seat]
    view.opp_score += node.scores[seat ^ 1]
    return bool(
        max(view.my_score, view.opp_score) < view.target
        and view.hand & ~cards_within[node.first] != 0
        and view.hand & ~cards_within[node.span[seat]] == 0
        and size(unseen & cards_within[node.span[seat ^ 1]]) >= node.cards[seat ^ 1]
    )
