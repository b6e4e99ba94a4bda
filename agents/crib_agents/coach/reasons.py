"""Why a move is good or bad, in sentences. Cards are written like 5H."""

from collections import Counter
from collections.abc import Iterator

from crib_agents.coach.analysis import Advice, DiscardAdvice, Hint, PlayAdvice, items_on, points_of
from crib_agents.coach.commentary import in_points, item_name, scored_for
from crib_agents.coach.grades import figure_of
from crib_env.cards import DECK, pips_of
from crib_env.errors import listed
from crib_env.scoring import Item, rank_items, score_hand
from crib_env.view import View

_TIMES = dict(enumerate(("two", "three", "four", "five", "six"), 2))
_PLACES = {"hand": "in the hand", "crib": "on the crib", "pegging": "in the play"}
_PLACES |= {"now": "now", "later": "later in the play"}
_NEAR = 6  # Within this many points, the play alone may end the game.


def move_reasons(hint: Hint, move: Advice) -> list[str]:
    """Say what a move keeps and gives, or what it scores and risks."""
    if isinstance(move, DiscardAdvice):
        return list(_of_discard(hint.view, move))
    assert isinstance(move, PlayAdvice)
    return list(_of_play(hint, move))


def comparison(move: Advice, best: Advice) -> str:
    """Say where a move gains and loses beside the best one."""
    gaps = {name: round(move.parts[name] - best.parts[name], 1) for name in move.parts}
    changes = [
        f"{'gains' if gap > 0 else 'loses'} {abs(gap):.1f} {_PLACES[name]}"
        for name, gap in gaps.items()
        if gap and name != "net"
    ]
    points = listed(changes, "and") if changes else "makes the same points"
    return (
        f"{doing(move)} in place of {named(best)} {points}: "
        f"{_outlook(move)}, against {shown_figure(best)}."
    )


def board_reasons(hint: Hint) -> list[str]:
    """Say what the score asks for, where that is not simply the most points."""
    view, best, sentences = hint.view, hint.moves[0], []
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    kept = best.kept if isinstance(best, DiscardAdvice) and mine <= best.kept.hand_max else None
    if kept or min(mine, theirs) <= _NEAR:
        first = "they count" if view.dealer else "you count"
        sentences.append(f"You need {mine} and they need {theirs}, and {first} first in the show.")
    if kept:
        starters = (card for card in DECK if card not in view.hand)
        enough = sum(score_hand(kept.keep, card).total >= mine for card in starters)
        sentences.append(f"This hand alone counts {mine} or more with {enough} of the 46 starters.")
    richest = max(hint.distinct(), key=lambda move: move.parts["net"])
    extra = round(richest.parts["net"] - best.parts["net"], 1)
    if extra > 0.1 and richest.grade != "best":
        sentences.append(
            f"At {view.my_score}–{view.opp_score} the board matters more than points: "
            f"{named(richest)} would net {extra:.1f} more, but with {_outlook(richest)}."
        )
    return sentences


def named(move: Advice) -> str:
    return " ".join(move.cards)


def doing(move: Advice) -> str:
    return f"{'Playing' if isinstance(move, PlayAdvice) else 'Throwing'} {named(move)}"


def shown_figure(move: Advice) -> str:
    """Write the figure that moves are ranked by."""
    figure = figure_of(move.option)
    return f"{figure:.1%}" if move.option.match_points is None else f"{figure:+z.3f}"


def _outlook(move: Advice) -> str:
    unit = "to win" if move.option.match_points is None else "match points"
    return f"{shown_figure(move)} {unit}"


def _of_discard(view: View, move: DiscardAdvice) -> Iterator[str]:
    keep = move.kept.keep
    items = tuple(rank_items(keep))
    if len({card[1:] for card in keep}) == 1 and len(keep[0]) == 2:
        items += (Item("flush", keep, 4),)
    held = f"{in_points(points_of(items))} ({_gathered(items)})" if items else "no points yet"
    yield (
        f"Keeping {' '.join(keep)} holds {held}. With the starter it averages "
        f"{move.parts['hand']:.1f}, and can reach {move.kept.hand_max}."
    )
    crib = f"{'your' if view.dealer else 'their'} crib averages {abs(move.parts['crib']):.1f}"
    given = tuple(rank_items(move.cards))
    made = f", which make {item_name(given[0])}," if given else " in it,"
    yield f"With {named(move)}{made} {crib}."


def _gathered(items: tuple[Item, ...]) -> str:
    """List some items as in "two fifteens and a run of 3"."""
    names = []
    for name, times in Counter(map(item_name, items)).items():
        kind, *size = name.removeprefix("a ").partition(" of ")
        many = f"{_TIMES[times]} {kind}s" if times > 1 else f"a {kind}"
        names.append(many + "".join(size))
    return listed(names, "and")


def _of_play(hint: Hint, move: PlayAdvice) -> Iterator[str]:
    view, [card] = hint.view, move.cards
    items, count = items_on(view.pile, card), view.count + pips_of(card)
    if view.my_score + points_of(items) >= view.target:
        yield f"{card} scores {scored_for(items)}, and wins the game."
        return
    yield f"{card} {f'scores {scored_for(items)}, and ' if items else ''}makes the count {count}."
    if not move.replies:
        yield "They have no card that makes a combination in reply."
        return
    threats = [
        f"{_ranks(reply.ranks)} scores {scored_for(reply.items)} ({_likely(reply.chance)})"
        for reply in move.replies
    ]
    yield f"In reply, {'; '.join(threats)}."
    if len(move.replies) > 1:
        yield f"It is {_likely(move.reply_chance)} that they hold one of these."
    yield from _comeback(hint, move)


def _comeback(hint: Hint, move: PlayAdvice) -> Iterator[str]:
    """Give the answer to the likeliest scoring reply that has one, whichever rank that reply is."""
    view, [played] = hint.view, move.option.cards
    for reply in move.replies:
        if view.opp_score + points_of(reply.items) >= view.target:
            continue
        answers = []
        for card in set(view.hand) - {played}:
            first, *others = (items_on((*view.pile, played, rank), card) for rank in reply.ranks)
            if first and all(each and scored_for(each) == scored_for(first) for each in others):
                answers.append((points_of(first), card, scored_for(first)))
        if answers:
            _, card, scores = max(answers)
            card = card[0] if card in hint.bare else card
            yield f"After {_ranks(reply.ranks)}, your {card} scores {scores}."
            return


def _ranks(ranks: str) -> str:
    """List some ranks as in "an 8", or "a 10, J, Q or K"."""
    return (
        f"{'an' if ranks[0] in 'A8' else 'a'} {listed(rank.replace('T', '10') for rank in ranks)}"
    )


def _likely(chance: float) -> str:
    return "under 1% likely" if chance < 0.005 else f"{chance:.0%} likely"
