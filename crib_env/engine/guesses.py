"""A whole game from one seat's view, with all that the seat cannot see drawn anew."""

from crib_env.engine.chance import Key, fold_in, pick, uniform
from crib_env.engine.kernel import kernel
from crib_env.engine.pegging_game import deck_of, in_lowest_suits
from crib_env.engine.play import hand_out, start
from crib_env.engine.rows import DISCARD, NONE, PEG, Array, GameRow, ViewRow
from crib_env.engine.sets import CLUBS, FULL_DECK, PLAYABLE, size
from crib_env.engine.views import draw, their_played, they_may_hold, unseen_cards

WEIGHING_ROOM = 53, 2, 5


@kernel
def determinize(view: ViewRow, deal_key: Key, player_key: Key, game: GameRow) -> bool:
    """Fill `game` so that seat 0 sees `view`, with every hand that fits as likely.

    Return False if none fits. The row's `ranks` must be set already.
    """
    key, possible, wanted = fold_in(deal_key, 0), _possible(view, game), _cards_left(view)
    needed = _needed(view)
    if size(possible) < wanted or (needed and not possible & needed):
        return False
    held, attempt = draw(fold_in(key, 0), possible, wanted), 3
    while needed and not held & needed:
        held, attempt = draw(fold_in(key, attempt), possible, wanted), attempt + 1
    _fill(view, held, deal_key, player_key, game)
    return True


@kernel
def determinize_by_weight(
    view: ViewRow, weights: Array, deal_key: Key, player_key: Key, game: GameRow, sums: Array
) -> bool:
    """Do as `determinize`, with each hand as likely as the product of its cards' `weights`.

    `weights` is float64[52], and `sums`, float64[WEIGHING_ROOM], is room to work in.
    """
    key, possible, wanted = fold_in(deal_key, 0), _possible(view, game), _cards_left(view)
    needed = _needed(view)
    # sums[card, owes, k] is the weight of all the ways to take k of the cards from this one up.
    # If `owes`, one of those must be a needed card.
    sums.fill(0)
    sums[52, 0, 0] = 1
    for card in range(51, -1, -1):
        weight = weights[card] if possible >> card & 1 else 0.0
        for owes in range(2):
            still = 0 if needed >> card & 1 else owes
            for k in range(5):
                taken = weight * sums[card + 1, still, k - 1] if k else 0.0
                sums[card, owes, k] = sums[card + 1, owes, k] + taken
    held, owes = 0, 1 if needed else 0
    if not sums[0, owes, wanted] > 0:
        return False
    for card in range(52):
        passed = sums[card + 1, owes, wanted] / sums[card, owes, wanted]
        if uniform(fold_in(key, 3 + card)) >= passed:
            held, wanted = held | 1 << card, wanted - 1
            owes = 0 if needed >> card & 1 else owes
    _fill(view, held, deal_key, player_key, game)
    return True


@kernel
def position_key(key: Key, view: ViewRow) -> Key:
    """Mix a view's cards into a key. Its seed and its id, which a real game gave it, stay out."""
    for cards in (view.hand, view.kept, view.discards, unseen_cards(view)):
        key = fold_in(key, cards)
    return key


@kernel
def cut_again(game: GameRow, cut: int) -> None:
    """Draw another starter, if it is yet to be turned. Each number `cut` gives its own."""
    if game.phase == DISCARD:
        dealt = game.hand[0] | game.hand[1] | game.discards[0] | game.discards[1]
        key = fold_in(fold_in(game.deal_key, game.deal), -cut)
        game.deck_top = pick(key, FULL_DECK ^ dealt)


@kernel
def _cards_left(view: ViewRow) -> int:
    return 4 - size(their_played(view))


@kernel
def _possible(view: ViewRow, game: GameRow) -> int:
    return they_may_hold(view) & (deck_of(game.ranks) if game.ranks else FULL_DECK)


@kernel
def _needed(view: ViewRow) -> int:
    """Return the cards of which the opponent holds at least one, since it is their turn."""
    return int(PLAYABLE[view.count]) if view.phase == PEG and not view.on_move else 0


@kernel
def _fill(view: ViewRow, held: int, deal_key: Key, player_key: Key, game: GameRow) -> None:
    """Fill `game` from a view and the cards that the opponent kept and has not played."""
    game.target, game.stinkhole, game.scoring = view.target, view.stinkhole, view.scoring
    start(game, deal_key, player_key, 0 if view.dealer else 1)
    key, unseen, shown = fold_in(deal_key, 0), unseen_cards(view), their_played(view)
    thrown = draw(fold_in(key, 1), unseen ^ held, 2)
    starter = pick(fold_in(key, 2), unseen ^ held ^ thrown)
    if game.ranks:  # The pegging game has no crib, and shows the opponent's suits reversed.
        shown, thrown, starter = _reversed_suits(shown), 0, NONE
        held = in_lowest_suits(held, shown)  # Any other suits would tell what seat 0 holds.

    hand_out(game, 0, 0, starter if view.phase == DISCARD else view.starter)
    game.hand[0], game.kept[0], game.discards[0] = view.hand, view.kept, view.discards
    if view.phase == PEG or (view.dealer and view.on_move):
        game.hand[1], game.kept[1], game.discards[1] = held, held | shown, thrown
    else:
        game.hand[1] = held | thrown
    game.scores[0], game.scores[1] = view.my_score, view.opp_score
    game.phase, game.starter, game.turn = view.phase, view.starter, 0 if view.on_move else 1
    game.pile, game.count, game.plays = view.pile, view.count, view.plays
    game.played_by = ~view.mine & (1 << view.plays) - 1
    for place in range(view.plays):
        is_reversed = game.ranks != 0 and game.played_by >> place & 1 == 1
        game.played[place] = view.played[place] ^ 3 if is_reversed else view.played[place]


@kernel
def _reversed_suits(cards: int) -> int:
    turned = 0
    for suit in range(4):
        turned |= (cards >> suit & CLUBS) << 3 - suit
    return turned
