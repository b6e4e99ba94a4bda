"""The rules of play, for one game. Moves are taken to be legal: callers check."""

from crib_env.cards import JACK
from crib_env.engine.chance import Key, deal_cards, first_dealer, fold_in, game_id
from crib_env.engine.kernel import kernel
from crib_env.engine.points import peg_options, pegs, show_points, thrown_by
from crib_env.engine.rows import (
    ACTIONS,
    CRIB,
    DISCARD,
    END_OF_DISCARD,
    END_OF_GAME,
    END_OF_PLAY,
    FROM_CRIB,
    FROM_HAND,
    FROM_PEGGING,
    HEELS,
    LAST_CARD,
    MUGGINS,
    NONE,
    OVER,
    PEG,
    PLAY_CARD,
    PLAY_RANK,
    PLAYED,
    PONE_HAND,
    SAID_GO,
    SHOW,
    GameRow,
)
from crib_env.engine.sets import PLAYABLE, card_rank, lowest, lowest_rank, of_rank, pips


@kernel
def start(game: GameRow, deal_key: Key, player_key: Key, dealer: int) -> None:
    """Begin a game from 0-0 under the row's rules. With no dealer, cut for it."""
    game.deal_key, game.player_key = deal_key, player_key
    game.id = game_id(player_key)
    game.dealer = first_dealer(deal_key) if dealer == NONE else dealer
    game.scores[0] = game.scores[1] = 0
    game.winner = NONE
    game.deal = game.log_size = 0
    game.totals.fill(0)
    deal(game)


@kernel
def deal(game: GameRow) -> None:
    pone_six, dealer_six, starter = deal_cards(fold_in(game.deal_key, game.deal))
    hand_out(game, pone_six, dealer_six, starter)


@kernel
def hand_out(game: GameRow, pone_six: int, dealer_six: int, starter: int) -> None:
    game.hand[game.dealer ^ 1], game.hand[game.dealer] = pone_six, dealer_six
    game.kept[0] = game.kept[1] = game.discards[0] = game.discards[1] = 0
    game.pegged[0] = game.pegged[1] = 0
    game.deck_top, game.starter = starter, NONE
    game.plays = game.played_by = game.pile = game.count = 0
    for place in range(8):
        game.played[place] = NONE
    game.phase, game.turn = DISCARD, game.dealer ^ 1


@kernel
def next_seat(last: int, other_can: bool, last_can: bool) -> int:
    """Return who follows the seat `last`: the other if it can, or else the same, or else NONE.

    That holds within a count, for those with a card that fits, and for the lead of the next.
    """
    if other_can:
        return last ^ 1
    return last if last_can else NONE


@kernel
def go_points(count: int, stinkhole: bool, need: int) -> int:
    """Return what the last card of a count pays one who needs so many. A 31 has been paid."""
    return 1 if 0 < count < 31 and not in_stinkhole(stinkhole, need) else 0


@kernel
def in_stinkhole(stinkhole: bool, need: int) -> bool:
    return stinkhole and need == 1


@kernel
def points_needed(game: GameRow, seat: int) -> int:
    return int(game.target - game.scores[seat])


@kernel
def playable(game: GameRow, seat: int) -> int:
    return int(game.hand[seat] & PLAYABLE[game.count])


@kernel
def is_legal(game: GameRow, action: int) -> bool:
    if game.phase == PEG and PLAY_RANK <= action < ACTIONS:
        return of_rank(playable(game, game.turn), action - PLAY_RANK) != 0
    return bool(game.phase == DISCARD and 0 <= action < PLAY_RANK)


@kernel
def forced_action(game: GameRow) -> int:
    """Return the only legal action, or NONE if there is a choice."""
    if game.phase != PEG:
        return NONE
    cards = playable(game, game.turn)
    rank = lowest_rank(cards)
    return PLAY_RANK + rank if of_rank(cards, rank) == cards else NONE


@kernel
def make_move(game: GameRow, move: int) -> None:
    """Make a move for the seat on turn, and all that follows by itself."""
    game.log_size = 0
    if move < PLAY_RANK:
        discard(game, thrown_by(game.hand[game.turn], move))
    elif move < PLAY_CARD:
        play(game, lowest(of_rank(game.hand[game.turn], move - PLAY_RANK)))
    else:
        card = move - PLAY_CARD
        if game.ranks:  # In the pegging game, a choice of suit would tell what else is held.
            card = lowest(of_rank(game.hand[game.turn], card_rank(card)))
        play(game, card)


@kernel
def discard(game: GameRow, thrown: int) -> None:
    seat = game.turn
    game.discards[seat] = thrown
    game.hand[seat] ^= thrown
    game.kept[seat] = game.hand[seat]
    game.turn = seat ^ 1
    if seat == game.dealer:
        game.phase, game.starter = PEG, game.deck_top
        if card_rank(game.starter) == JACK:
            award(
                game,
                seat,
                HEELS,
                0 if in_stinkhole(game.stinkhole, points_needed(game, seat)) else 2,
            )


@kernel
def play(game: GameRow, card: int) -> None:
    seat, rank = game.turn, card_rank(card)
    playing_on = game.pile != 0 and game.played_by >> (game.plays - 1) & 1 == seat
    points = pegs(peg_options(game.pile, game.count), rank)
    game.hand[seat] ^= 1 << card
    game.played[game.plays] = card
    game.played_by |= seat << game.plays
    game.plays += 1
    game.pile = game.pile << 4 | rank + 1
    game.count += pips(rank)
    award(game, seat, PLAYED, points)
    if game.phase == OVER:
        return
    turn = next_seat(seat, playable(game, seat ^ 1) != 0, playable(game, seat) != 0)
    if turn != seat ^ 1 and game.hand[seat ^ 1] and game.count < 31 and not playing_on:
        award(game, seat ^ 1, SAID_GO, 0)
    if turn == NONE:
        close_count(game)
    else:
        game.turn = turn


@kernel
def close_count(game: GameRow) -> None:
    """Nobody can add a card: pay for the last one, then start a new count or the show."""
    seat = game.turn
    if game.count < 31:
        award(
            game, seat, LAST_CARD, go_points(game.count, game.stinkhole, points_needed(game, seat))
        )
        if game.phase == OVER:
            return
    game.pile = game.count = 0
    leader = next_seat(seat, game.hand[seat ^ 1] != 0, game.hand[seat] != 0)
    if leader == NONE:
        end_play(game)
    else:
        game.turn = leader


@kernel
def end_play(game: GameRow) -> None:
    for seat in range(2):
        add_to_totals(game, seat, FROM_PEGGING, game.pegged[seat])
    if game.until == END_OF_PLAY:
        game.phase = OVER
    else:
        game.phase, game.showing = SHOW, PONE_HAND
        run_show(game)


@kernel
def skip_play(game: GameRow) -> None:
    """Call after a move: a game that is only a discard goes from the starter to the show."""
    if game.until == END_OF_DISCARD and game.phase == PEG:
        game.phase, game.showing = SHOW, PONE_HAND
        run_show(game)


@kernel
def run_show(game: GameRow) -> None:
    """Count in order, until a seat must count for itself or the deal is done."""
    while game.phase == SHOW:
        game.turn = game.dealer ^ 1 if game.showing == PONE_HAND else game.dealer
        if game.muggins[game.turn]:
            return
        award(game, game.turn, game.showing, count_showing(game))
        end_count(game)


@kernel
def claim(game: GameRow, points: int) -> None:
    """Count under muggins: a claim too high is corrected, and the opponent takes what is missed."""
    game.log_size = 0
    due = count_showing(game)
    award(game, game.turn, game.showing, min(points, due))
    if points < due and game.phase != OVER:
        award(game, game.turn ^ 1, MUGGINS, due - points)
    end_count(game)
    run_show(game)


@kernel
def count_showing(game: GameRow) -> int:
    """Count the cards of the seat on turn, whatever it claims, and add that to its totals."""
    crib = game.showing == CRIB
    cards = game.discards[0] | game.discards[1] if crib else game.kept[game.turn]
    points = show_points(cards, game.starter, crib)
    add_to_totals(game, game.turn, FROM_CRIB if crib else FROM_HAND, points)
    return points


@kernel
def add_to_totals(game: GameRow, seat: int, source: int, points: int) -> None:
    role = int(seat == game.dealer)
    game.totals[seat, role, source, 0] += points
    game.totals[seat, role, source, 1] += 1


@kernel
def end_count(game: GameRow) -> None:
    if game.phase == OVER:
        return
    if game.showing != CRIB:
        game.showing += 1
    elif game.until != END_OF_GAME:
        game.phase = OVER
    else:
        game.deal += 1
        game.dealer = game.dealer ^ 1
        deal(game)


@kernel
def award(game: GameRow, seat: int, kind: int, points: int) -> None:
    """Log the points in full, and peg them as far as the target."""
    entry = game.log_size
    game.log_kind[entry], game.log_seat[entry], game.log_points[entry] = kind, seat, points
    game.log_size += 1
    if kind < PONE_HAND:
        game.pegged[seat] += points
    game.scores[seat] = min(game.scores[seat] + points, game.target)
    if game.scores[seat] == game.target:
        game.phase, game.winner = OVER, seat
