"""Why one move is better than another: the gap between them, split into causes that add up."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from crib_agents.coach.analysis import Advice, DiscardAdvice, Hint, Verdict
from crib_agents.coach.grades import worth_of
from crib_agents.players.blueprint import stages
from crib_agents.players.blueprint.board import WORTH
from crib_agents.players.shipped import coach
from crib_env.cards import rank_of
from crib_env.engine.rows import Array
from crib_env.view import View, pack_views


@dataclass(frozen=True)
class Comparison:
    """`gap` is what `worse` gives up beside `better`, as a share of a win.

    `causes` add up to it, the largest first. One that speaks for the worse move is negative.
    A card has "now", "go", "replies" and "own_cards". A discard has "crib", "pegging" and "hand",
    which is named "counting_out" if either hand can count enough to win.
    """

    better: Advice
    worse: Advice
    gap: float
    causes: dict[str, float]


class Scoring(NamedTuple):
    """How likely a side is to score in some way, and its mean points from that."""

    chance: float
    points: float


class RestOfPlay(NamedTuple):
    """What follows a card. A go includes the last card, and 31."""

    replies: Scoring
    own_cards: Scoring
    their_gos: Scoring
    own_gos: Scoring
    they_peg_out: float  # The chance that they win the game in the play.


def hint_comparison(hint: Hint, move: Advice | None = None) -> Comparison | None:
    """Compare a move that is graded best with the first that is worse, or else with any other.

    Return None if there is no choice, since cards of one rank are alike in the play.
    """
    move = move or hint.moves[0]
    others = [
        each
        for each in hint.distinct()
        if each is not move
        and (hint.view.phase == "discard" or each.cards[0][0] != move.cards[0][0])
    ]
    rivals = [each for each in others if each.grade != "best"] or others
    return compare_moves(hint, move, rivals[0]) if rivals else None


def verdict_comparison(verdict: Verdict) -> Comparison | None:
    hint, made = verdict.hint, verdict.made
    if made.grade == "best":
        return hint_comparison(hint, made)
    return compare_moves(hint, hint.moves[0], made)


def compare_moves(hint: Hint, better: Advice, worse: Advice) -> Comparison:
    view = hint.view
    split = _of_discards if view.phase == "discard" else _of_cards
    causes = sorted(split(view, better, worse).items(), key=lambda cause: -cause[1])
    gap = worth_of(better.option, view) - worth_of(worse.option, view)
    return Comparison(better, worse, gap, dict(causes))


def rest_of_play(view: View, move: Advice) -> RestOfPlay:
    values = _staged(view)[rank_of(move.cards[0])].tolist()
    places = stages.REPLIES, stages.OWN_CARDS, stages.THEIR_GOS, stages.OWN_GOS
    replies, own_cards, their_gos, own_gos = (Scoring(*values[at : at + 2]) for at in places)
    return RestOfPlay(replies, own_cards, their_gos, own_gos, values[stages.THEY_PEG_OUT])


def _of_cards(view: View, better: Advice, worse: Advice) -> dict[str, float]:
    first, second = (_staged(view)[rank_of(move.cards[0])] for move in (better, worse))
    gaps = (first - second)[[stages.WITH_CARD, stages.WITH_GOS, stages.WITH_REPLIES, WORTH]]
    if better.parts["now"] >= view.target - view.my_score:  # Nothing follows a card that wins.
        gaps[:] = gaps[-1]
    sizes = np.diff(gaps, prepend=0).tolist()
    return dict(zip(("now", "go", "replies", "own_cards"), sizes, strict=True))


@lru_cache(8)  # One position is asked about several times.
def _staged(view: View) -> Array:
    return np.asarray(coach().play_values(pack_views([view]), parts=stages.WITH_STAGES)[0])


def _of_discards(view: View, better: Advice, worse: Advice) -> dict[str, float]:
    """Change the hand, the crib and the cards for the play one at a time, in every order.

    The mean gain from each change is its Shapley value.
    """
    assert isinstance(better, DiscardAdvice)
    assert isinstance(worse, DiscardAdvice)
    actions = [view.action(move.option.cards) for move in (worse, better)]
    mixes = np.array([*product(actions, repeat=3)])
    worths = coach().discard_values(pack_views([view]), np.inf, mixes)[0, :, WORTH].reshape(2, 2, 2)
    sizes, orders = np.zeros(3), [*permutations(range(3))]
    for order in orders:
        changed = [0, 0, 0]
        for part in order:
            sizes[part] -= worths[tuple(changed)]
            changed[part] = 1
            sizes[part] += worths[tuple(changed)]
    need, (good, bad) = view.target - view.my_score, (better, worse)[:: 1 if sizes[0] > 0 else -1]
    counts_more = any(good.kept.starters(n) > bad.kept.starters(n) for n in range(need + 1))
    # A hand that never counts more, or a count that is never reached, can gain only by what else
    # its cards do.
    if _ends_in_the_play(view) or not counts_more:
        sizes[0], sizes[2] = 0, sizes[0] + sizes[2]
    if _ends_in_the_play(view) or min(better.kept.hand_min, worse.kept.hand_min) >= need:
        sizes[1], sizes[2] = 0, sizes[1] + sizes[2]
    can_win = max(better.kept.hand_max, worse.kept.hand_max) >= need
    names = "counting_out" if can_win else "hand", "crib", "pegging"
    return dict(zip(names, (sizes / len(orders)).tolist(), strict=True))


def _ends_in_the_play(view: View) -> bool:
    """Tell whether the dealer needs only the one point that a dealer always pegs."""
    dealers = view.my_score if view.dealer else view.opp_score
    return dealers == view.target - 1 and not view.stinkhole
