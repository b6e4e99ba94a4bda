"""The coach's hint: every legal move with its values, from the asker's own view."""

from dataclasses import asdict

from crib_agents.coach.commentary import Json
from crib_agents.coach.grades import graded_moves
from crib_agents.coach.kept import real_crib, what_is_kept
from crib_agents.coach.replies import chance_of, items_on, points_of, scoring_replies
from crib_agents.players.advice import OpponentHand, Option
from crib_agents.players.shipped import coach
from crib_env.cards import RANKS
from crib_env.game import Game
from crib_env.record import apply_move
from crib_env.view import View

_LIKELIEST = 5


def hint(view: View, bare: tuple[str, ...] = ()) -> list[Json]:
    """Best first. The cards in `bare` have made-up suits, and are told by their ranks alone."""
    moves = graded_moves(view)
    hands = coach().opponent_hands(view) if view.phase == "peg" else []
    rows = []
    for move in moves:
        option = move.option
        if view.phase == "discard":
            row = _discard_row(view, option, bare)
        else:
            row = _play_row(view, option, hands)
        row |= {key: x for key, x in asdict(option).items() if key != "cards" and x is not None}
        rows.append(row | {"cost": move.cost, "grade": move.grade})
    return rows


def cards_of(row: Json) -> list[str]:
    """The move of one of a hint's rows."""
    return [row["play"]] if "play" in row else list(row["discard"])


def distinct(rows: list[Json]) -> list[Json]:
    """Without suits, several discards read alike. The first stands for them all."""
    moves = [sorted(cards_of(row)) for row in rows]
    return [row for place, row in enumerate(rows) if moves.index(moves[place]) == place]


def _discard_row(view: View, option: Option, bare: tuple[str, ...]) -> Json:
    def told(cards: tuple[str, ...]) -> list[str]:
        return [card[0] if card in bare else card for card in cards]

    kept = what_is_kept(view.hand, option.cards, bare)
    crib = real_crib(view.hand, option.cards, coach().habits.throws[int(not view.dealer)], not bare)
    parts = {"hand": kept.hand_mean, "crib": crib if view.dealer else -crib}
    return asdict(kept) | {
        "keep": told(kept.keep),
        "discard": told(option.cards),
        "crib_real": crib,
        "parts": _adding_up(parts, "pegging", option.points),
    }


def _play_row(view: View, option: Option, hands: list[OpponentHand]) -> Json:
    [card] = option.cards
    replies = scoring_replies(view, card, hands)
    now = min(points_of(items_on(view.pile, card)), view.target - view.my_score)
    return {
        "play": card,
        "replies": list(map(asdict, replies)),
        "reply_chance": chance_of("".join(reply.ranks for reply in replies), hands),
        "parts": _adding_up({"now": now}, "later", option.points),
    }


def _adding_up(parts: dict[str, float], rest: str, net: float) -> dict[str, float]:
    """To one decimal. The last part takes up the rounding, so that they add up as shown."""
    shown = {name: round(points, 1) for name, points in parts.items()}
    shown |= {rest: round(round(net, 1) - sum(shown.values()), 1), "net": round(net, 1)}
    return {name: points + 0.0 for name, points in shown.items()}  # Never -0.0.


def opponent_reading(view: View) -> Json:
    """In the play: the chance that the opponent holds each rank, and its likeliest hands."""
    hands = coach().opponent_hands(view)
    return {
        "ranks": {
            rank: sum(hand.probability for hand in hands if rank in hand.ranks) for rank in RANKS
        },
        "hands": [asdict(hand) for hand in hands[:_LIKELIEST] if hand.ranks],
    }


def warm_up() -> None:
    """Load the compiled code that a game needs, so that no move waits for it."""
    game = Game(seed=0, scores=(105, 108))
    while game.phase != "over":
        best = hint(view := game.view(game.turn))[0]
        apply_move(
            game, " ".join(best["discard"]) if view.phase == "discard" else coach().play(view)
        )
