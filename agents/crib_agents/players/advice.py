"""Every legal move with its values, in cards."""

from dataclasses import dataclass

from crib_env.cards import card_set, cards_in, rank_of
from crib_env.engine.rows import PLAY_RANK, Array
from crib_env.view import View


@dataclass(frozen=True)
class Option:
    """A move and its values. `cards` is the two to discard, or the one to play.

    `points` is the mean of own points less the opponent's: for a discard, from the own hand,
    the crib and the play; for a card, from the rest of the play. `frequency` is how often the
    adviser makes the move. `match_points` are the net ones to expect, if it plays for them.
    """

    cards: tuple[str, ...]
    points: float
    win_chance: float
    frequency: float = 0.0
    match_points: float | None = None


@dataclass(frozen=True)
class OpponentHand:
    """A hand that the opponent may hold: the `ranks` that it has yet to play, and how likely."""

    ranks: tuple[str, ...]
    probability: float


def ranked_options(
    view: View,
    is_open: Array,
    utilities: Array,
    points: Array,
    chances: Array,
    rates: Array,
    match_points: Array | None = None,
) -> list[Option]:
    """Return an option for each legal move, best first.

    The arrays are by discard, or by rank. If a card wins on the spot, no other `is_open`.
    """
    if view.phase == "discard":
        moves = [(action, view.cards(action)) for action in range(PLAY_RANK)]
    else:
        moves = [(rank_of(card), (card,)) for card in cards_in(card_set(view.legal))]
    moves.sort(key=lambda move: (not is_open[move[0]], -utilities[move[0]]))
    made = dict(reversed(moves))  # Of two cards of one rank, it is the first that is played.
    return [
        Option(
            cards,
            float(points[at]),
            float(chances[at].clip(0, 1)),
            float(rates[at] * (made[at] == cards)),
            None if match_points is None else float(match_points[at]),
        )
        for at, cards in moves
    ]
