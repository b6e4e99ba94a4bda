"""Each cause for which one card is better than another, as a clause."""

from collections.abc import Callable
from typing import Any

from crib_agents.coach.analysis import Advice, Hint, PlayAdvice, Reply, items_on, points_of
from crib_agents.coach.causes import Scoring, rest_of_play
from crib_agents.coach.commentary import scored_for
from crib_agents.coach.wording import both_needs, doing, is_near_the_end, named, needs
from crib_env.cards import pips_of
from crib_env.errors import listed
from crib_env.scoring import score_hand
from crib_env.view import View

_PEGGABLE = 6  # A hand that is further short than this is seldom made up in the play.
_CLEARLY = 0.01  # Two chances are set side by side only if they differ by this.
_LEAST_THREAT = 0.1  # Points, on average. A reply that is milder than this is not the reason.
_GO = "a go, a 31 or the last card"


def what_is_needed(hint: Hint, best: Advice) -> list[str]:
    view = hint.view
    (mine, theirs), count = needs(view), score_hand(view.kept, view.starter or "").total
    if best.parts["now"] >= mine or not (is_near_the_end(view) or count >= mine - _PEGGABLE):
        return []
    counts, short = f"You count {count} and need {mine}", mine - count
    if view.dealer or short > _PEGGABLE:
        return [both_needs(view), f"Your hand counts {count}."]
    if short <= 0:
        return [f"{counts}, so you win unless they peg {theirs} before the show."]
    wins = "one pegged point wins" if short == 1 else f"{short} pegged points win"
    unless = f", unless they peg {theirs} first" * (theirs <= _PEGGABLE)
    go = ["A go is enough, and low cards get it."] * (
        short == 1 and not (view.stinkhole and mine == 1)
    )
    return [f"{counts}, so {wins}{unless}.", *go]


def what_it_scores(view: View, move: PlayAdvice) -> str:
    [card] = move.cards
    if not (items := items_on(view.pile, card)):
        return f"{card} makes the count {view.count + pips_of(card)}"
    wins = points_of(items) >= needs(view)[0]
    return f"{card} scores {scored_for(items)}{', and wins the game' * wins}"


def _now(hint: Hint, good: PlayAdvice, bad: PlayAdvice) -> str:
    said, others = what_it_scores(hint.view, good), items_on(hint.view.pile, bad.cards[0])
    if good.parts["now"] >= needs(hint.view)[0]:
        return said
    return f"{said} now, and {named(bad)} scores {points_of(others) or 'nothing'}"


def _replies(hint: Hint, good: PlayAdvice, bad: PlayAdvice) -> str:
    view = hint.view
    if threat := _threat(view, good, bad, makes_31=False):
        return threat
    after_good, after_bad = rest_of_play(view, good), rest_of_play(view, bad)
    if after_bad.they_peg_out - after_good.they_peg_out >= _CLEARLY:
        often = _how_often(after_good.they_peg_out, after_bad.they_peg_out, bad)
        return f"after {named(good)} they win the game in the play {often}"
    figures = _figures(view, "they", after_good.replies, after_bad.replies, bad)
    return f"{doing(good)} gives less away to their later cards{figures}"


def _own_cards(hint: Hint, good: PlayAdvice, bad: PlayAdvice) -> str:
    view = hint.view
    after_good, after_bad = rest_of_play(view, good), rest_of_play(view, bad)
    figures = _figures(view, "you", after_good.own_cards, after_bad.own_cards, bad)
    said = f"{_playing(view, good, bad)} leaves you better cards to score with"
    return f"{said}{figures}{_answer(hint, good)}"


def _playing(view: View, good: PlayAdvice, bad: PlayAdvice) -> str:
    """Near the end, points now may matter only with those that follow, so the later cause tells."""
    if is_near_the_end(view) and good.parts["now"] > bad.parts["now"]:
        return f"{doing(good)} pegs {good.parts['now']:.0f}, and"
    return doing(good)


def _go(hint: Hint, good: PlayAdvice, bad: PlayAdvice) -> str:
    view = hint.view
    if threat := _threat(view, good, bad, makes_31=True):
        return threat
    after_good, after_bad = rest_of_play(view, good), rest_of_play(view, bad)
    lowest = min(map(pips_of, set(view.hand) - set(good.option.cards)))
    keeps_low = lowest <= 5 and pips_of(good.cards[0]) > pips_of(bad.cards[0]) == lowest
    low = sum(pips_of(card) <= 5 for card in set(view.hand) - set(good.option.cards))
    how = f"keeps your low card{'s' * (low > 1)} for" if keeps_low else "places you better for"
    said = f"{_playing(view, good, bad)} {how} the go"
    mine, theirs = (
        (after_good.own_gos, after_bad.own_gos),
        (after_good.their_gos, after_bad.their_gos),
    )
    gained, spared = mine[0].chance - mine[1].chance, theirs[1].chance - theirs[0].chance
    if max(gained, spared) >= _CLEARLY:
        who, (first, second) = ("you", mine) if gained >= spared else ("they", theirs)
        return f"{said}: {who} get {_GO} {_how_often(first.chance, second.chance, bad)}"
    more = mine[0].points - theirs[0].points - mine[1].points + theirs[1].points
    if more >= 0.05 and not is_near_the_end(view):
        return f"{said}: 31s, gos and the last card come to {more:.1f} more than after {named(bad)}"
    return f"{said} than {doing(bad)} does" if not keeps_low else said


def _threat(view: View, good: PlayAdvice, bad: PlayAdvice, makes_31: bool) -> str:
    """Name the worst reply to the bad card, if the replies to the good one are clearly milder."""

    def replies(move: PlayAdvice) -> list[Reply]:
        return [each for each in move.replies if _only_makes_31(each) == makes_31]

    def harm(reply: Reply) -> float:
        return reply.chance * min(points_of(reply.items), needs(view)[1])

    if sum(map(harm, replies(bad))) - sum(map(harm, replies(good))) < _LEAST_THREAT:
        return ""
    worst = max(replies(bad), key=harm)
    wins = " and wins the game" * (points_of(worst.items) >= needs(view)[1])
    return (
        f"{doing(good)} is safer{' for the go' * makes_31}: after {named(bad)}, "
        f"{_ranks(worst.ranks)} scores {scored_for(worst.items)}{wins}, "
        f"and they hold one {worst.chance:.0%} of the time"
    )


def _only_makes_31(reply: Reply) -> bool:
    return [item.kind for item in reply.items] == ["thirty-one"]


def _answer(hint: Hint, move: PlayAdvice) -> str:
    """Give the answer to the likeliest scoring reply that has one, whichever rank that reply is."""
    view, [played] = hint.view, move.option.cards
    for reply in move.replies:
        if points_of(reply.items) >= needs(view)[1]:
            continue
        answers = []
        for card in set(view.hand) - {played}:
            first, *others = (items_on((*view.pile, played, rank), card) for rank in reply.ranks)
            if first and all(each and scored_for(each) == scored_for(first) for each in others):
                answers.append((points_of(first), card, scored_for(first)))
        if answers:
            _, card, scores = max(answers)
            card = card[0] if card in hint.bare else card
            return f"; if they play {_ranks(reply.ranks)}, your {card} scores {scores}"
    return ""


def _figures(view: View, who: str, good: Scoring, bad: Scoring, other: Advice) -> str:
    """Give a figure that shows the difference, if one does. Near the end it is never a mean."""
    sign = 1 if who == "you" else -1
    if not is_near_the_end(view) and sign * (good.points - bad.points) >= 0.1:
        return (
            f": {who} peg {good.points:.1f} on average, "
            f"against {bad.points:.1f} after {named(other)}"
        )
    if sign * (good.chance - bad.chance) >= _CLEARLY:
        return f": {who} score {_how_often(good.chance, bad.chance, other)}"
    return f" than {doing(other)} does"


def _how_often(chance: float, others: float, other: Advice) -> str:
    return f"{chance:.0%} of the time, against {others:.0%} after {named(other)}"


def _ranks(ranks: str) -> str:
    """List some ranks as in "an 8", or "a 10, J, Q or K"."""
    names = listed(rank.replace("T", "10") for rank in ranks)
    return f"{'an' if ranks[0] in 'A8' else 'a'} {names}"


CAUSES: dict[str, Callable[[Hint, Any, Any], str]] = {
    "now": _now,
    "replies": _replies,
    "own_cards": _own_cards,
    "go": _go,
}
