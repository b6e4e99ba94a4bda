"""A review in words."""

from crib_agents.coach.commentary import in_points
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.review import CHANCE, MATCH_POINTS, Move, Review, can_judge
from crib_agents.coach.text import grade_in_words, verdict_lines
from crib_env.errors import listed
from crib_env.written.words import assumption_sentences, finding_sentence, who, whose


def move_comment(move: Move) -> str:
    """Comment on a move that has no verdict: a claim, or a card that was no choice."""
    if move.view.phase == "show":
        return _claim_comment(move)
    if len(set(legal := move.view.legal)) == 1:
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
    low, high = review.bounds
    heights = (int(8 * (step.value - low) / (high - low)) for step in review.curve())
    bars = "".join("_.:-=+*#"[min(height, 7)] for height in heights)
    lines = [result_line(review), *findings(review)]
    if review.unit == MATCH_POINTS:
        lines.append(f"The {MATCH_POINTS} to expect, from _ ({low:+}) to # ({high:+}): {bars}")
    else:
        lines.append(f"The {CHANCE}, move by move, from _ (none) to # (sure): {bars}")
    lines.append(split_line(review))
    lines += [accuracy_line(review, side) for side in (0, 1) if review.is_graded(side)]
    if review.hints:
        lines.append(f"Hints used: {review.hints}.")
    errors = [move for move in review.moves if move.judged.grade in ERRORS]
    lines += [line for move in errors for line in _error_lines(move)]
    if not errors:
        lines.append("No choice was worse than good." if review.moves else "No choice was graded.")
    if assumed := assumption_sentences(review.game):
        lines += ["", *assumed]
    lines += ["", *checked(review), *unchecked(review)]
    return [review.unfair, "", *lines] if review.unfair else lines


def result_line(review: Review) -> str:
    (me, them), (mine, theirs) = review.names, review.scores
    me = "You" if me == "Me" else me
    if review.won is not None:
        return f"{me} {'won' if review.won else 'lost'} {mine} to {theirs} against {who(them)}."
    when = f"{'in' if review.game.stops_in_deal else 'after'} deal {review.game.deals[-1].number}"
    return f"The record stops {when}, with {who(me)} on {mine} and {who(them)} on {theirs}."


def split_line(review: Review) -> str:
    hundredths = review.split_percent()
    if review.unit == MATCH_POINTS:
        shown = {name: f"{share / 100:+.2f}" for name, share in hundredths.items()}
        start = f"{shown['start']} {MATCH_POINTS}"
    else:
        shown = {name: f"{share:+}" for name, share in hundredths.items()}
        start = f"{hundredths['start']}%"
    if not review.is_graded(1):
        return (
            f"It began at {start}. Own play moved it {shown['own_play']}, and the cards and the "
            f"opponent's play together {shown['cards']}."
        )
    return (
        f"It began at {start}. The cards moved it {shown['cards']}, "
        f"own play {shown['own_play']}, and the opponent's {shown['their_play']}."
    )


def findings(review: Review) -> list[str]:
    return [finding_sentence(finding, review.game) for finding in review.game.findings]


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


def checked(review: Review) -> list[str]:
    """Say what is known to hold of the record."""
    game, terms = review.game, review.game.terms
    sentences = ["Checked: each move that is written is legal, with the cards that are known."]
    if game.scores_checked:
        scores = f"{game.scores_checked} written score{'s' * (game.scores_checked > 1)}"
        sentences.append(f"Checked: {scores}, against the rules.")
    if review.follows_from_seed:
        seal = f", and the seed has the hash {terms.seal}" if terms.seal else ""
        sentences.append(f"Checked: the cards that were dealt follow from the seed{seal}.")
    return sentences


def unchecked(review: Review) -> list[str]:
    """Say what the record could have wrong, without it showing."""
    game = review.game
    sentences = [
        "Not checked: that these are the discards and the plays that were really made. "
        "No seed or hash covers them."
    ]
    if game.terms.seed is None:
        sentences.append("Not checked: the deals, since the record has no seed.")
    elif review.follows_from_seed is None:
        sentences.append("Not checked: the deals, since the record cannot be replayed in full.")
    elif not game.terms.seal:
        sentences.append("Not checked: that the seed was fixed beforehand, since it has no hash.")
    sentences += [
        f"Not checked: {whose(game.names[turn.seat])} discard in deal {turn.deal}, since it kept "
        "a flush and the suits are left out."
        for turn in game.turns
        if not can_judge(turn)
    ]
    if notes := [line.number for line in game.lines if line.kind == "note"]:
        lines = f"line{'s' * (len(notes) > 1)} {listed(notes, 'and')}"
        sentences.append(f"Not checked: {lines}, taken to be no part of the game.")
    return sentences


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
