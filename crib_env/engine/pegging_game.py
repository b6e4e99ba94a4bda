"""The pegging game: the play by itself, with four cards each from a deck of chosen ranks.

Suits carry nothing there, so they follow a rule. Each hand holds the lowest suits of its ranks and
plays them from the lowest up, and `write_view` names the opponent's from the highest down.
"""

from crib_env.engine.chance import fold_in
from crib_env.engine.kernel import kernel
from crib_env.engine.play import hand_out
from crib_env.engine.rows import NONE, PEG, GameRow
from crib_env.engine.sets import lowest, lowest_rank, of_rank, without_lowest
from crib_env.engine.views import draw


@kernel
def deck_of(ranks: int) -> int:
    """Return the cards of the ranks that have their bit set."""
    deck = 0
    for rank in range(13):
        deck |= 15 * (ranks >> rank & 1) << 4 * rank
    return deck


@kernel
def deal_fours(game: GameRow) -> None:
    """Make a game that has just been started a pegging game, with the ranks in its row."""
    deck, key = deck_of(game.ranks), fold_in(game.deal_key, 0)
    pone_four = draw(fold_in(key, 0), deck, 4)
    hand_out_fours(game, pone_four, draw(fold_in(key, 1), deck ^ pone_four, 4))


@kernel
def hand_out_fours(game: GameRow, pone_four: int, dealer_four: int) -> None:
    hand_out(game, in_lowest_suits(pone_four, 0), in_lowest_suits(dealer_four, 0), NONE)
    game.kept[0], game.kept[1] = game.hand[0], game.hand[1]
    game.phase = PEG


@kernel
def in_lowest_suits(cards: int, taken: int) -> int:
    """Return cards of the same ranks, each in the lowest suit that is still free."""
    renamed = 0
    while cards:
        renamed |= 1 << lowest(of_rank(~(renamed | taken), lowest_rank(cards)))
        cards = without_lowest(cards)
    return renamed
