"""A review as JSON. With `whole`, as for `--json`, it has the figures behind its sentences."""

from crib_agents.coach import review_text
from crib_agents.coach.commentary import Json, commentary_of
from crib_agents.coach.review import Move, Review, Step
from crib_agents.coach.to_json import verdict_json
from crib_env.cards import parse_cards

_COSTLIEST, _LEAST_COST = 5, 0.001


def review_json(review: Review, whole: bool = False) -> Json:
    record = review.record
    figures = {
        "names": list(review.names),
        "scores": list(review.scores),
        "won": review.won,
        "target": record.rules.target,
        "split_percent": review.split_percent(),
        "accuracy": [marks.accuracy() for marks in review.marks],
        "marks": [
            marks.model_dump(include=None if whole else {"grades"}) for marks in review.marks
        ],
        "hints": review.hints,
        "steps": [_step(step, whole) for step in review.steps],
        "events": commentary_of(record, review.seat),
        "their_cards": [
            {"dealt": turn.view.hand, "discards": parse_cards(turn.move)}
            for turn in record.turns()
            if turn.seat != review.seat and turn.view.phase == "discard"
        ],
        "fair": None if record.seed is None else not review.unfair,
        "fairness": review_text.fairness(review),
    }
    if whole:
        figures["curve"] = [{"deal": step.deal, "chance": step.chance} for step in review.curve()]
        figures |= {"split": review.split(), "costliest": _costliest(review)}
    return figures


def _step(step: Step, whole: bool) -> Json:
    moment = {"deal": step.deal, "events": step.events, "chance": step.chance}
    if not isinstance(step, Move):
        return moment | {"phase": "end"}
    if step.verdict:
        said: Json = {"verdict": verdict_json(step.verdict, whole)}
    else:
        said = {"comment": review_text.move_comment(step)}
    return moment | _choice(step, whole) | {"hinted": step.hinted} | said


def _choice(move: Move, whole: bool) -> Json:
    view, judged = move.view, move.judged
    choice: Json = {"deal": move.deal, "phase": view.phase, "hand": move.hand}
    choice |= {"made": judged.made, "cost": judged.cost, "grade": judged.grade}
    if whole:
        choice |= {"move": move.place, "better": judged.better, "dealer": view.dealer}
        choice |= {"scores": [view.my_score, view.opp_score], "pile": view.pile}
        choice["count"] = view.count
    return choice


def _costliest(review: Review) -> list[Json]:
    """List the costliest moves, each with its place on the curve."""
    errors, at = [], 0
    for move in review.moves:
        at += move.view.phase != "show"
        if move.judged.grade not in (None, "best") and move.judged.cost >= _LEAST_COST:
            errors.append(_choice(move, whole=True) | {"at": at})
    return sorted(errors, key=lambda choice: -choice["cost"])[:_COSTLIEST]
