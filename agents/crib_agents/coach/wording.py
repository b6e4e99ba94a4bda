"""Phrases that the reasons for a discard and for a card share. Cards are written like 5H."""

from crib_agents.coach.analysis import Advice, PlayAdvice
from crib_env.view import View

NEAR = 16  # Once either side needs no more than this, the deal may well end the game.


def needs(view: View) -> tuple[int, int]:
    """Return what oneself and the opponent need."""
    return view.target - view.my_score, view.target - view.opp_score


def is_near_the_end(view: View) -> bool:
    return min(needs(view)) <= NEAR


def both_needs(view: View) -> str:
    mine, theirs = needs(view)
    first = "they count" if view.dealer else "you count"
    return f"You need {mine} and they need {theirs}, and {first} first."


def named(move: Advice) -> str:
    return " ".join(move.cards)


def doing(move: Advice) -> str:
    return f"{'playing' if isinstance(move, PlayAdvice) else 'throwing'} {named(move)}"
