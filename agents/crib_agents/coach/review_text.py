"""A review in words."""

from crib_agents.coach.commentary import in_points
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.review import Move, Review
from crib_agents.coach.text import grade_in_words, verdict_lines
from crib_env.errors import listed


def move_comment(move: Move) -> str:
    """Comment on a move that has no verdict: a claim, or a card that was no choice."""
    if move.view.phase == "show":
        return _claim_comment(move)
    if len(legal := move.view.legal) == 1:
        return f"{legal[0]} was the only choice."
    return f"{listed(legal, 'and')} are alike in the play: there was no choice."


def _claim_comment(move: Move) -> str:
    claim, due = int(move.judged.made[0]), int(move.judged.better[0])
    if claim == due:
        return f"Claiming {claim} is right."
    # A miscount is never called good, however little it costs.
    if claim > due:
        fault = "too many, though it costs nothing"
    elif move.judged.grade == "good":
        fault = "too few, though it costs little"
    else:
        fault = grade_in_words(str(move.judged.grade))
    return f"Claiming {claim} is {fault}: the count is {in_points(due)}."


def review_lines(review: Review) -> list[str]:
    (me, them), (mine, theirs), split = review.names, review.scores, review.split_percent()
    bars = "".join("_.:-=+*#"[min(int(8 * step.chance), 7)] for step in review.curve())
    lines = [
        f"{me} {'won' if review.won else 'lost'} {mine} to {theirs} against {them}.",
        f"The chance to win, move by move, from _ (none) to # (sure): {bars}",
        f"It began at {split['start']}%. The cards moved it {split['cards']:+}, "
        f"own play {split['own_play']:+}, and the opponent's {split['their_play']:+}.",
        *(accuracy_line(review, side) for side in (0, 1)),
    ]
    if review.hints:
        lines.append(f"Hints used: {review.hints}.")
    errors = [move for move in review.moves if move.judged.grade in ERRORS]
    lines += [line for move in errors for line in _error_lines(move)]
    if not errors:
        lines.append("No choice was worse than good.")
    return [review.unfair, "", *lines] if review.unfair else [*lines, "", fairness(review)]


def accuracy_line(review: Review, side: int) -> str:
    marks = review.marks[side]
    accuracy = {
        name: "-" if figure is None else f"{figure:.0f}"
        for name, figure in marks.accuracy().items()
    }
    grades = ", ".join(f"{grade} {times}" for grade, times in marks.grades.items())
    return (
        f"{review.names[side]}: accuracy {accuracy['overall']} "
        f"(discards {accuracy['discards']}, play {accuracy['play']}); {grades}."
    )


def fairness(review: Review) -> str:
    if review.record.seed is None:
        return "The record has no seed, so its deals cannot be checked."
    seal = f", and the seed has the hash {review.record.seal}" if review.record.seal else ""
    return review.unfair or f"Every deal follows from the seed{seal}."


def _error_lines(move: Move) -> list[str]:
    view = move.view
    title = (
        f"Deal {move.deal}, as {'dealer' if view.dealer else 'pone'} at "
        f"{view.my_score}-{view.opp_score} with {' '.join(move.hand)}"
    )
    if view.pile:
        title += f", on {' '.join(view.pile)}"
    if move.hinted:
        title += ", after a hint"
    said = verdict_lines(move.verdict) if move.verdict else [move_comment(move)]
    return ["", f"{title}:", *(f"  {line}" for line in said)]
