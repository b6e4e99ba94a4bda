"""A finished game as the champion sees it: what each choice cost, and what was only the cards."""

from typing import Any

from crib_agents.players.advice import Option
from crib_agents.players.shipped import coach, win_chance
from crib_env.cards import parse_cards
from crib_env.errors import InputError
from crib_env.game import Game
from crib_env.record import Record, check_deals
from crib_env.scoring import score_hand
from crib_env.view import View

Json = dict[str, Any]

_SHOWN = 5
_LEAST_COST = 0.001  # Below this, the champion cannot tell two moves apart.


def review(record: Record, seat: int = 0) -> Json:
    """From the side of `seat`. Each move is judged on what its player could see."""
    game, deal = record.begin(), 0
    start = win_chance(0, 0, record.dealer == seat, rules=record.rules)
    curve: list[Json] = [{"deal": 1, "chance": start}]
    costs, choices = [0.0, 0.0], []
    for move in record.replay(game):
        view = game.view(game.turn)
        deal += view.phase == "discard" and not view.dealer
        if view.phase == "show":
            choice = _judge_claim(game, view, int(move))
        else:
            options = coach().advise(view)
            choice = _judge(options, parse_cards(move))
            if game.turn == seat:
                curve.append({"deal": deal, "chance": options[0].win_chance})
        costs[game.turn] += choice["cost"]
        if game.turn == seat and choice["cost"] >= _LEAST_COST:
            choices.append({"deal": deal, "at": len(curve) - 1, **_position(game, view), **choice})
    won = float(game.winner == seat)
    own, theirs = -costs[seat], costs[1 - seat]
    return {
        "names": [record.names[seat], record.names[1 - seat]],
        "scores": [game.scores[seat], game.scores[1 - seat]],
        "won": bool(won),
        "curve": [*curve, {"deal": deal, "chance": won}],
        "costliest": sorted(choices, key=lambda choice: -choice["cost"])[:_SHOWN],
        "split": {
            "start": start,
            "cards": won - start - own - theirs,
            "own_play": own,
            "their_play": theirs,
        },
        **_fairness(record),
    }


def _judge(options: list[Option], cards: tuple[str, ...]) -> Json:
    best, made = options[0], next(each for each in options if set(each.cards) == set(cards))
    cost = max(best.win_chance - made.win_chance, 0.0)
    return {"made": made.cards, "better": best.cards, "cost": cost}


def _judge_claim(game: Game, view: View, claim: int) -> Json:
    """Missed points are lost, and the opponent takes them too."""
    due = score_hand(game.showing, str(view.starter), crib=game.showing != view.kept).total

    def chance(points: int) -> float:
        mine = min(view.my_score + points, view.target)
        theirs = min(view.opp_score + due - points, view.target - (mine == view.target))
        return win_chance(mine, theirs, not view.dealer, rules=view.rules)

    cost = max(chance(due) - chance(min(claim, due)), 0.0)
    return {"made": [str(claim)], "better": [str(due)], "cost": cost}


def _position(game: Game, view: View) -> Json:
    return {
        "phase": view.phase,
        "dealer": view.dealer,
        "scores": [view.my_score, view.opp_score],
        "hand": game.showing or view.hand,
        "pile": view.pile,
        "count": view.count,
    }


def _fairness(record: Record) -> Json:
    if record.seed is None:
        return {"fair": None, "fairness": "The record has no seed, so its deals cannot be checked."}
    try:
        check_deals(record)
    except InputError as finding:
        return {"fair": False, "fairness": str(finding)}
    seal = f", and the seed has the hash {record.seal}" * bool(record.seal)
    return {"fair": True, "fairness": f"Every deal follows from the seed{seal}."}


def review_lines(result: Json) -> list[str]:
    """A review as text."""
    (me, them), (mine, theirs), split = result["names"], result["scores"], result["split"]
    bars = "".join("_.:-=+*#"[min(int(8 * point["chance"]), 7)] for point in result["curve"])
    lines = [
        f"{me} {'won' if result['won'] else 'lost'} {mine} to {theirs} against {them}.",
        f"The chance to win, move by move, from _ (none) to # (sure): {bars}",
        f"It began at {split['start']:.0%}. The cards moved it {100 * split['cards']:+.0f}, "
        f"own play {100 * split['own_play']:+.0f}, "
        f"and the opponent's {100 * split['their_play']:+.0f}.",
        "The costliest choices:" if result["costliest"] else "No choice cost anything.",
    ]
    for choice in result["costliest"]:
        verb = {"discard": "threw", "peg": "played", "show": "claimed"}[choice["phase"]]
        where = f"on {' '.join(choice['pile'])}, " * bool(choice["pile"])
        made, better, hand = (" ".join(choice[key]) for key in ("made", "better", "hand"))
        lines.append(
            f"  {choice['cost']:5.1%}  deal {choice['deal']}, as "
            f"{'dealer' if choice['dealer'] else 'pone'} with {hand}: {where}{verb} {made}; "
            f"better was {better}"
        )
    return [*lines, result["fairness"]]
