"""Why one move is better than another, in sentences. Hints, reviews and drills all say this."""

from itertools import chain, repeat

from crib_agents.coach import discard_reasons, play_reasons
from crib_agents.coach.analysis import Advice, Hint, PlayAdvice
from crib_agents.coach.causes import Comparison
from crib_agents.coach.commentary import capitalised
from crib_agents.coach.grades import LEAST_COSTS, figure_of
from crib_agents.coach.wording import doing, named
from crib_env.rules import MATCH_SCORING
from crib_env.view import View

_LEAST_SHARE = 0.15  # A cause that is smaller than this, beside the largest, is not told.


def reasons(hint: Hint, found: Comparison) -> list[str]:
    """Tell the causes that matter, the largest first, each with its size."""
    view, better, worse = hint.view, found.better, found.worse
    if found.gap < LEAST_COSTS["good"]:
        return [f"There is no real difference between {named(better)} and {named(worse)}."]
    words = discard_reasons if view.phase == "discard" else play_reasons
    against, sentences = chain(["against that, "], repeat("also, ")), []
    for cause, size in _worth_telling(found.causes).items():
        good, bad = (better, worse) if size > 0 else (worse, better)
        said = ("" if size > 0 else next(against)) + words.CAUSES[cause](hint, good, bad)
        sentences.append(f"{capitalised(said)} ({_size(size, view)}).")
    return [" ".join([*words.what_is_needed(hint, better), sentences[0]]), *sentences[1:]]


def _worth_telling(causes: dict[str, float]) -> dict[str, float]:
    """Leave out the small causes, unless the rest would then not favour the better move."""
    largest = max(causes.values())
    least = max(_LEAST_SHARE * largest, LEAST_COSTS["good"])
    told = {cause for cause, size in causes.items() if size == largest or abs(size) >= least}
    for cause, size in causes.items():
        if size > 0 and sum(causes[each] for each in told) < LEAST_COSTS["good"] / 2:
            told.add(cause)
    return {cause: size for cause, size in causes.items() if cause in told}


def outcome(first: Advice, second: Advice) -> str:
    """Set the figures of two moves side by side."""
    unit = "to win" if first.option.match_points is None else "match points"
    return (
        f"{capitalised(doing(first))} gives you {shown_figure(first)} {unit}, "
        f"and {doing(second)} gives you {shown_figure(second)}."
    )


def only_move(hint: Hint) -> str:
    move = hint.moves[0]
    assert isinstance(move, PlayAdvice)
    return f"You have no choice: {play_reasons.what_it_scores(hint.view, move)}."


def shown_figure(move: Advice) -> str:
    """Write the figure that moves are ranked by."""
    figure = figure_of(move.option)
    return f"{figure:.1%}" if move.option.match_points is None else f"{figure:+z.3f}"


def _size(size: float, view: View) -> str:
    if view.scoring is None:
        return f"{size:+z.1%} to win"
    return f"{size * 2 * MATCH_SCORING[view.scoring][0]:+z.3f} match points"
