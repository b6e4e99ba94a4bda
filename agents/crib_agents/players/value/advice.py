"""Every legal move with its values, in cards."""

from dataclasses import dataclass

import numpy as np

from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_env.cards import DECK, JACK, card_set, cards_in, rank_of
from crib_env.engine.kernel import kernel
from crib_env.engine.points import ranks_number, show_points, suit_points
from crib_env.engine.rows import PLAY_RANK
from crib_env.engine.sets import FULL_DECK, of_rank, of_suit, size, without_lowest
from crib_env.engine.tables import RANK_POINTS
from crib_env.view import View


@dataclass(frozen=True)
class Option:
    """A move: the two `cards` to discard, or the one to play.

    `points` is the mean of own points less the opponent's: for a discard, from the own hand,
    the crib and the play; for a card, from the rest of the play.
    """

    cards: tuple[str, ...]
    points: float
    win_chance: float


@dataclass(frozen=True)
class Keep:
    """What a discard leaves, over the 46 unseen cards. The crib's other two are taken at random."""

    keep: tuple[str, ...]
    hand_mean: float
    hand_min: int
    hand_max: int
    crib_mean: float


def options(view: View, estimates: ActionValues) -> list[Option]:
    """Best first, from the values of this view alone."""
    if view.phase == "discard":
        moves = [(action, view.cards(action)) for action in range(PLAY_RANK)]
    else:
        moves = [(rank_of(card), (card,)) for card in cards_in(card_set(view.legal))]
    legal, utilities, values = estimates.legal[0], estimates.utilities()[0], estimates.values[0]
    moves.sort(key=lambda move: (-legal[move[0]], -utilities[move[0]]))
    chances = np.clip(values[:, CHANCE], 0, 1)
    return [Option(cards, float(values[at, POINTS]), float(chances[at])) for at, cards in moves]


def what_is_kept(
    hand: tuple[str, ...], thrown: tuple[str, ...], bare: tuple[str, ...] = ()
) -> Keep:
    """The cards in `bare` have made-up suits, which count for no flush and no nobs."""
    keep = tuple(card for card in hand if card not in thrown)
    kept, unsuited = card_set(keep), card_set(bare)
    starters = np.array([number for number, card in enumerate(DECK) if card not in hand])
    if kept & unsuited:
        nobs = (kept & ~unsuited) >> (4 * JACK + starters % 4) & 1
        shows = RANK_POINTS[ranks_number(kept), starters // 4] + nobs
    else:
        shows = np.array([show_points(kept, starter, False) for starter in starters])
    crib = _mean_crib(card_set(thrown), FULL_DECK ^ card_set(hand), not bare)
    return Keep(keep, float(shows.mean()), int(shows.min()), int(shows.max()), crib)


@kernel
def _mean_crib(thrown: int, unseen: int, suited: bool) -> float:
    total, firsts = 0, unseen
    while firsts:
        seconds = without_lowest(firsts)
        while seconds:
            crib = thrown | firsts & -firsts | seconds & -seconds
            row, starters = ranks_number(crib), unseen & ~crib
            for rank in range(13):
                total += size(of_rank(starters, rank)) * RANK_POINTS[row, rank]
            for suit in range(4 * suited):
                total += size(of_suit(starters, suit)) * suit_points(crib, suit, True)
            seconds = without_lowest(seconds)
        firsts = without_lowest(firsts)
    return total / (46 * 45 // 2 * 44)
