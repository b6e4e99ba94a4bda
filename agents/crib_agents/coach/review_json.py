"""A review as JSON. With `whole`, as for `--json`, it has the figures behind its sentences."""

from crib_agents.coach import review_text
from crib_agents.coach.commentary import Json, commentary_of
from crib_agents.coach.review import Move, Review, Step
from crib_agents.coach.to_json import verdict_json
from crib_env.written.card_lists import in_order
from crib_env.written.game import Finding, WrittenGame
from crib_env.written.words import assumption_sentences, finding_sentence

_COSTLIEST, _LEAST_COST = 5, 0.001


def review_json(review: Review, whole: bool = False) -> Json:
    game = review.game
    checked, unchecked = review_text.checked(review), review_text.unchecked(review)
    figures: Json = {
        "names": list(review.names),
        "side": "AB"[review.seat],
        "sides": ["AB"[seat] for seat in game.known_seats],
        "date": game.date,
        "scores": list(review.scores),
        "won": review.won,
        "result": review_text.result_line(review),
        "target": game.terms.rules.target,
        "unit": review.unit,
        "bounds": review.bounds,
        "split_percent": review.split_percent(),
        "split_text": review_text.split_line(review),
        "accuracy": [marks.accuracy() for marks in review.marks],
        "marks": [
            marks.model_dump(include=None if whole else {"grades"}) for marks in review.marks
        ],
        "hints": review.hints,
        "steps": [_step(step, whole) for step in review.steps],
        "events": commentary_of(game, review.seat),
        "their_cards": _their_cards(review),
        "findings": [finding_json(finding, game) for finding in game.findings],
        "assumed": assumption_sentences(game),
        "checked": checked,
        "unchecked": unchecked,
        "fair": review.follows_from_seed,
        "fairness": review.unfair or " ".join([*checked, *unchecked]),
    }
    if whole:
        figures["curve"] = [_moment(step) for step in review.curve()]
        figures |= {"split": review.split(), "costliest": _costliest(review)}
    return figures


def finding_json(finding: Finding, game: WrittenGame) -> Json:
    names = "kind", "line", "deal", "written", "due"
    return {name: getattr(finding, name) for name in names} | {
        "text": finding_sentence(finding, game)
    }


def _their_cards(review: Review) -> list[Json | None]:
    """List the opponent's cards by the deal's number, with None for a deal that is not written."""
    deals, seat = review.game.deals, 1 - review.seat
    cards: list[Json | None] = [None] * deals[-1].number
    for deal in deals:
        dealt = in_order((*deal.kept[seat], *deal.discards[seat]))
        cards[deal.number - 1] = {"dealt": dealt, "discards": deal.discards[seat]}
    return cards


def _moment(step: Step) -> Json:
    return {"deal": step.deal, "chance": step.chance, "value": step.value}


def _step(step: Step, whole: bool) -> Json:
    moment = _moment(step) | {"events": step.events}
    if not isinstance(step, Move):
        return moment | {"phase": "end"}
    if step.verdict:
        # A verdict's own cost is a share of a win, and a review has one unit.
        said: Json = {"verdict": verdict_json(step.verdict, whole) | {"cost": step.judged.cost}}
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
