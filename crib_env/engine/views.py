"""What a seat may know. `write_view` is the only way from a game to a player."""

import numpy as np

from crib_env.engine.chance import Key, fold_in, pick, view_seed
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import NONE, OVER, PEG, GameRow, ViewRow
from crib_env.engine.sets import FULL_DECK, PLAYABLE, card_rank, pips


@kernel
def write_view(game: GameRow, seat: int, view: ViewRow) -> None:
    moment = 32 * game.deal + 2 * (game.plays + game.phase) + seat
    view.seed = view_seed(fold_in(game.player_key, moment))
    view.episode_id = game.id | np.uint64(seat)
    view.hand, view.kept, view.discards = game.hand[seat], game.kept[seat], game.discards[seat]
    view.my_score, view.opp_score = game.scores[seat], game.scores[seat ^ 1]
    view.target, view.stinkhole, view.scoring = game.target, game.stinkhole, game.scoring
    view.dealer = game.dealer == seat
    view.on_move = (game.turn == seat) & (game.phase != OVER)
    view.phase, view.starter = game.phase, game.starter
    view.pile, view.count, view.plays = game.pile, game.count, game.plays
    view.mine = game.played_by if seat else ~game.played_by & (1 << game.plays) - 1
    for place in range(8):
        view.played[place] = game.played[place]
    if game.ranks:  # The pegging game names the opponent's suits from the highest down.
        for place in range(view.plays):
            view.played[place] ^= 3 * (~view.mine >> place & 1)


@kernel
def legal_cards(view: ViewRow) -> int:
    return int(view.hand & PLAYABLE[view.count]) if view.on_move and view.phase == PEG else 0


@kernel
def their_played(view: ViewRow) -> int:
    cards = 0
    for place in range(view.plays):
        cards |= (~view.mine >> place & 1) << view.played[place]
    return cards


@kernel
def unseen_cards(view: ViewRow) -> int:
    seen = view.hand | view.kept | view.discards | their_played(view)
    if view.starter != NONE:
        seen |= 1 << view.starter
    return int(FULL_DECK ^ seen)


@kernel
def their_go(view: ViewRow) -> int:
    """Return the lowest count in this deal at which the opponent could not play, or else 31."""
    stuck, count, mine_last = 31, 0, False
    for place in range(view.plays):
        mine = view.mine >> place & 1 == 1
        added = pips(card_rank(view.played[place]))
        if count + added > 31:
            stuck, count = min(stuck, count), 0
        elif mine and mine_last:
            stuck = min(stuck, count)
        count, mine_last = count + added, mine
    if view.plays and (view.count == 0 or (mine_last and view.on_move)):
        stuck = min(stuck, count)
    return stuck


@kernel
def they_may_hold(view: ViewRow) -> int:
    """Return the unseen cards that no go has ruled out of the opponent's hand."""
    return int(unseen_cards(view) & ~PLAYABLE[their_go(view)])


@kernel
def draw(key: Key, cards: int, wanted: int) -> int:
    """Draw `wanted` of the cards, with every such set as likely."""
    drawn = 0
    for index in range(wanted):
        drawn |= 1 << pick(fold_in(key, index), cards ^ drawn)
    return drawn
