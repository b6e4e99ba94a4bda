"""Each cause for which one discard is better than another, as a clause."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from crib_agents.coach.analysis import Advice, DiscardAdvice, Hint, points_of
from crib_agents.coach.commentary import in_points, item_name
from crib_agents.coach.wording import both_needs, doing, is_near_the_end, named, needs
from crib_env.cards import pips_of
from crib_env.errors import listed
from crib_env.scoring import Item, rank_items

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six")


def what_is_needed(hint: Hint, best: Advice) -> list[str]:
    assert isinstance(best, DiscardAdvice)
    is_near = is_near_the_end(hint.view) or best.kept.hand_max >= needs(hint.view)[0]
    return [both_needs(hint.view)] * is_near


def _hand(hint: Hint, good: DiscardAdvice, bad: DiscardAdvice) -> str:
    first, second = good.kept, bad.kept
    said = f"{_keeping(good)} holds {_held(first.keep)}"
    if first.hand_mean - second.hand_mean >= 0.1 and not is_near_the_end(hint.view):
        return (
            f"{said}, and averages {first.hand_mean:.1f} with the starter, "
            f"against {second.hand_mean:.1f} for {_keeping(bad)}"
        )
    # The count that most sets the two hands apart.
    count = max(range(1, 30), key=lambda count: first.starters(count) - second.starters(count))
    return f"{said}, and {_reaches(good, bad, count)}"


def _counting_out(hint: Hint, good: DiscardAdvice, bad: DiscardAdvice) -> str:
    need = needs(hint.view)[0]
    if good.kept.starters(need) > bad.kept.starters(need):
        return f"{_keeping(good)} can count out: it {_reaches(good, bad, need)}"
    count = max(range(1, need + 1), key=lambda n: good.kept.starters(n) - bad.kept.starters(n))
    return f"{_keeping(good)} leaves you less to peg: it {_reaches(good, bad, count)}"


def _crib(hint: Hint, good: DiscardAdvice, bad: DiscardAdvice) -> str:
    view = hint.view
    said = f"{doing(good)} {'does more for your' if view.dealer else 'gives less to their'} crib"
    if is_near_the_end(view) or good.parts["crib"] <= bad.parts["crib"]:
        richer = good if view.dealer else bad
        made = [f", since {named(richer)} make {item_name(i)}" for i in rank_items(richer.cards)]
        return f"{said} than {doing(bad)} does{''.join(made)}"
    return (
        f"{said}: it averages {good.crib_real:.1f}, against {bad.crib_real:.1f} with {named(bad)}"
    )


def _pegging(hint: Hint, good: DiscardAdvice, bad: DiscardAdvice) -> str:
    said = f"{_keeping(good)} is better for the play than {_keeping(bad)}"
    more = good.parts["pegging"] - bad.parts["pegging"]
    if not is_near_the_end(hint.view) and more > 0.05:
        return f"{said}, by {more:.1f} on average"
    low, fewer = (sum(pips_of(card) < 5 for card in move.kept.keep) for move in (good, bad))
    if low > fewer:
        cards = f"{_NUMBERS[low]} card{'s' * (low > 1)}"
        which = "which are" if low > 1 else "which is"
        return f"{said}: it has {cards} under 5, {which} safe to lead and can get the go"
    ranks, others = (len({card[0] for card in move.kept.keep}) for move in (good, bad))
    if ranks > others:
        return f"{said}: it has {_NUMBERS[ranks]} different ranks to answer with"
    return said


def _keeping(move: DiscardAdvice) -> str:
    return f"keeping {' '.join(move.kept.keep)}"


def _reaches(good: DiscardAdvice, bad: DiscardAdvice, count: int) -> str:
    first, second = good.kept.starters(count), bad.kept.starters(count)
    starters = "all 46 starters" if first == 46 else f"{first} of the 46 starters"
    others = f"{second} of them" if second and first == 46 else second or "none"
    return f"counts {count} or more with {starters}, against {others} for {_keeping(bad)}"


def _held(keep: tuple[str, ...]) -> str:
    """Say what four cards count alone, as in "7 points (two fifteens and a run of 3)"."""
    items = tuple(rank_items(keep))
    if len({card[1:] for card in keep}) == 1 and len(keep[0]) == 2:
        items += (Item("flush", keep, 4),)
    names = []
    for name, times in Counter(map(item_name, items)).items():
        kind, *size = name.removeprefix("a ").partition(" of ")
        many = f"{_NUMBERS[times]} {kind}s" if times > 1 else f"a {kind}"
        names.append(many + "".join(size))
    return f"{in_points(points_of(items))} ({listed(names, 'and')})" if items else "no points yet"


CAUSES: dict[str, Callable[[Hint, Any, Any], str]] = {
    "hand": _hand,
    "counting_out": _counting_out,
    "crib": _crib,
    "pegging": _pegging,
}
