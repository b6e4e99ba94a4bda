"""A finished game as the champion sees it: what each choice cost, and what was only the cards."""

from collections.abc import Collection

from crib_agents.coach.commentary import Commentary, Json, in_points
from crib_agents.coach.grades import Marks, find_move, grade_for, graded_moves, is_choice
from crib_agents.coach.verdicts import grade_in_words, verdict
from crib_agents.players.shipped import win_chance
from crib_env.cards import parse_cards
from crib_env.errors import InputError, listed
from crib_env.game import Game
from crib_env.record import Record, apply_move, check_deals
from crib_env.scoring import score_hand
from crib_env.view import View

_SHOWN = 5
_LEAST_COST = 0.001
_POSITION = "phase", "dealer", "scores", "hand", "pile", "count"
_OF_A_CHOICE = "deal", *_POSITION, "made", "better", "cost", "grade"


def review(record: Record, seat: int = 0, hinted: Collection[int] = ()) -> Json:
    """From the side of `seat`. Each move is judged on what its player could see.

    `hinted` is the places, among the record's moves, of those that were made after a hint.
    """
    game, steps = record.begin(), list[Json]()
    commentary, marks, costs = Commentary(game, seat), (Marks(), Marks()), [0.0, 0.0]
    deal = 0
    for place, move in enumerate(record.moves):
        view, side = game.view(game.turn), game.turn ^ seat
        deal += view.phase == "discard" and not view.dealer
        if game.showing:
            judged = _judge_claim(game, view, int(move), marks[side])
        else:
            judged = _judge(view, move, marks[side])
        costs[side] += judged["cost"]
        if not side:
            steps.append({"deal": deal, "move": place, "events": len(commentary.events)})
            steps[-1] |= _position(game, view) | judged | {"hinted": place in hinted}
        if not side and not game.showing:
            steps[-1] |= _word_on(view, move)
        apply_move(game, move)
        commentary.catch_up("" if side else " ".join(judged["made"]))
        if game.phase == "over" or (game.phase == "discard" and view.phase != "discard"):
            steps.append(_end_of_deal(game, seat, deal, commentary.events))
    start, won = win_chance(0, 0, record.dealer == seat, rules=record.rules), game.winner == seat
    return {
        "names": [record.names[seat], record.names[1 - seat]],
        "scores": [game.scores[seat], game.scores[1 - seat]],
        "won": won,
        "target": record.rules.target,
        **_curve(start, steps),
        **_split(start, won, -costs[0], costs[1]),
        "accuracy": [each.accuracy() for each in marks],
        "marks": [each.model_dump() for each in marks],
        "hints": sum(step.get("hinted", False) for step in steps),
        "steps": steps,
        "events": commentary.events,
        "their_cards": _their_cards(record, 1 - seat),
        **_fairness(record),
    }


def _judge(view: View, move: str, marks: Marks) -> Json:
    moves = graded_moves(view)
    made = find_move(moves, parse_cards(move))
    best = moves[0].option
    marks.add(view, moves, made)
    return {
        "made": made.option.cards,
        "better": best.cards,
        "cost": max(best.win_chance - made.option.win_chance, 0.0),
        "grade": made.grade if is_choice(view) else None,
        "chance": best.win_chance,
    }


def _judge_claim(game: Game, view: View, claim: int, marks: Marks) -> Json:
    """Missed points are lost, and the opponent takes them too. Accuracy leaves claims out."""
    due = score_hand(game.showing, str(view.starter), crib=game.showing != view.kept).total

    def chance(points: int) -> float:
        mine = min(view.my_score + points, view.target)
        theirs = min(view.opp_score + due - points, view.target - (mine == view.target))
        return win_chance(mine, theirs, not view.dealer, rules=view.rules)

    cost = max(chance(due) - chance(min(claim, due)), 0.0)
    grade = grade_for(cost) if claim < due else "best" if claim == due else "good"
    marks.grades[grade] += 1
    return {
        "made": [str(claim)],
        "better": [str(due)],
        "cost": cost,
        "grade": grade,
        "comment": _on_claim(claim, due, grade),
    }


def _on_claim(claim: int, due: int, grade: str) -> str:
    """A miscount is never called good, however little it costs."""
    if claim == due:
        return f"Claiming {claim} is right."
    if claim > due:
        fault = "too many, though it costs nothing"
    else:
        fault = "too few, though it costs little" if grade == "good" else grade_in_words(grade)
    return f"Claiming {claim} is {fault}: the count is {in_points(due)}."


def _word_on(view: View, move: str) -> Json:
    """A `verdict` on a choice, or a `comment` on a card that was none."""
    if is_choice(view):
        return {"verdict": verdict(view, move)}
    if len(view.legal) == 1:
        return {"comment": f"{view.legal[0]} was the only choice."}
    return {"comment": f"{listed(view.legal, 'and')} are alike in the play: there was no choice."}


def _position(game: Game, view: View) -> Json:
    return {
        "phase": view.phase,
        "dealer": view.dealer,
        "scores": [view.my_score, view.opp_score],
        "hand": game.showing or view.hand,
        "pile": view.pile,
        "count": view.count,
    }


def _end_of_deal(game: Game, seat: int, deal: int, events: list[Json]) -> Json:
    """The last event, which is the win or the next deal, is left out."""
    scores, chance = events[-1]["scores"], float(game.winner == seat)
    if game.phase != "over":
        chance = win_chance(scores[0], scores[1], game.dealer == seat, rules=game.rules)
    return {"deal": deal, "phase": "end", "events": len(events) - 1, "chance": chance}


def _curve(start: float, steps: list[Json]) -> Json:
    """The chance before each own discard and card, and the costliest choices among them."""
    curve, errors = [{"deal": 1, "chance": start}], []
    for step in steps:
        if step["phase"] in ("discard", "peg"):
            curve.append({"deal": step["deal"], "chance": step["chance"]})
        step.setdefault("chance", curve[-1]["chance"])
        if step.get("grade") not in (None, "best") and step["cost"] >= _LEAST_COST:
            errors.append({key: step[key] for key in _OF_A_CHOICE} | {"at": len(curve) - 1})
    return {
        "curve": [*curve, {key: steps[-1][key] for key in ("deal", "chance")}],
        "costliest": sorted(errors, key=lambda choice: -choice["cost"])[:_SHOWN],
    }


def _split(start: float, won: bool, own: float, theirs: float) -> Json:
    """In whole percents too, where the cards take up the rounding so that the parts add up."""
    shares = {"start": start, "own_play": own, "their_play": theirs}
    percents = {name: round(100 * share) for name, share in shares.items()}
    return {
        "split": shares | {"cards": won - sum(shares.values())},
        "split_percent": percents | {"cards": 100 * won - sum(percents.values())},
    }


def _their_cards(record: Record, seat: int) -> list[Json]:
    """By deal, the six cards of `seat` and the two that it threw."""
    return [
        {"dealt": turn.view.hand, "discards": parse_cards(turn.move)}
        for turn in record.turns()
        if turn.seat == seat and turn.view.phase == "discard"
    ]


def _fairness(record: Record) -> Json:
    if record.seed is None:
        return {"fair": None, "fairness": "The record has no seed, so its deals cannot be checked."}
    try:
        check_deals(record)
    except InputError as finding:
        return {"fair": False, "fairness": str(finding)}
    seal = f", and the seed has the hash {record.seal}" * bool(record.seal)
    return {"fair": True, "fairness": f"Every deal follows from the seed{seal}."}
