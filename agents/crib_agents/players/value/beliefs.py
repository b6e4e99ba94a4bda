"""What the opponent may hold, and how likely each hand is, from one seat's view alone."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from math import comb, prod
from typing import NamedTuple

import numpy as np

from crib_agents.players.value.action_values import ActionValues
from crib_agents.players.value.settings import PlaySettings
from crib_env.engine.chance import fold_in, pick
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.play import forced_action, hand_out, make_move, playable
from crib_env.engine.points import ranks_number
from crib_env.engine.rows import (
    END_OF_PLAY,
    GAME,
    NONE,
    PEG,
    PLAY_CARD,
    VIEW,
    Array,
    GameRow,
    ViewRow,
)
from crib_env.engine.sets import card_rank, of_rank, size
from crib_env.engine.tables import PLACE
from crib_env.engine.views import draw, their_played, they_may_hold, unseen_cards, write_view
from crib_env.rules import FULL_BOARD

ValueFunction = Callable[[Array], ActionValues]

# int64[n, 3]: every choice of three ranks. Those that end in kings give the choices of fewer.
_RANKS = np.array(list(combinations_with_replacement(range(13), 3)))


class Belief(NamedTuple):
    games: Array  # GAME[m]: the position, with the viewer in seat 0 and a guessed hand in seat 1
    owners: Array  # int64[m]: the view that each is for
    weights: Array  # float64[m]: they add up to 1 for each view


def keep_rates(keeps: Array, epsilon: float) -> Array:
    """Return how often ranks are kept, for each set of cards that has them, float64[role, 1820]."""
    sets = np.zeros(keeps.shape[1])
    for ranks in combinations_with_replacement(range(13), 4):
        sets[PLACE[range(4), ranks].sum()] = prod(comb(4, ranks.count(rank)) for rank in set(ranks))
    rates = (keeps + 1) / sets
    return np.asarray(rates / np.average(rates, axis=1, weights=sets)[:, None] + epsilon)


def infer_hands(
    views: Array, rates: Array, value_function: ValueFunction, settings: PlaySettings
) -> Belief:
    """Return each hand of up to three cards that the opponent may hold, with its weight.

    The weight is by how often the hand is kept, and by how it was played so far.
    """
    hands, owners, weights = _hands(views, rates)
    likely = _likely(owners, weights, settings.belief_pruning)
    hands, owners, weights = hands[likely], owners[likely], weights[likely]
    games, past = np.zeros(len(hands), GAME), np.zeros(3 * len(hands), VIEW)
    choices = np.zeros((len(past), 2), np.int64)
    found = _replay_all(views, owners, hands, weights, games, past, choices)
    if found:
        guess, rank = choices[:found].T
        np.multiply.at(weights, guess, _likelihoods(value_function(past[:found]), rank, settings))
    likely = _likely(owners, weights, settings.belief_pruning)
    owners, weights = owners[likely], weights[likely]
    return Belief(games.compress(likely), owners, weights / np.bincount(owners, weights)[owners])


def _likelihoods(estimates: ActionValues, ranks: Array, settings: PlaySettings) -> Array:
    utilities = np.where(estimates.legal, estimates.utilities(), -np.inf)
    odds = np.exp((utilities - utilities.max(axis=1, keepdims=True)) / settings.belief_temperature)
    return np.asarray(
        odds[np.arange(len(ranks)), ranks] / odds.sum(axis=1) + settings.belief_epsilon
    )


def _likely(owners: Array, weights: Array, pruning: float) -> Array:
    """Return which guesses are likely enough to be worth their time, bool[m]."""
    likely = np.zeros(len(owners), bool)
    for guesses in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1):
        rising = guesses[weights[guesses].argsort(kind="stable")]
        likely[rising] = weights[rising].cumsum() > pruning * weights[rising].sum()
    return likely


@allocating_kernel
def _hands(views: Array, rates: Array) -> tuple[Array, Array, Array]:
    """Return a hand for each choice of ranks, with suits at random; its view; and its weight."""
    room = len(views) * len(_RANKS)
    hands, owners, weights = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    found = 0
    for owner, view in enumerate(views):
        shown, possible = their_played(view), they_may_hold(view)
        holds = 4 - size(shown)
        for choice, ranks in enumerate(_RANKS):
            if holds < 3 and ranks[holds] < 12:
                continue
            hand, ways = 0, 1.0
            for place in range(holds):
                left = of_rank(possible ^ hand, ranks[place])
                ways *= size(left) / (size(of_rank(hand, ranks[place])) + 1)
                if left:
                    hand |= 1 << pick(fold_in(view.seed, 4 * choice + place), left)
            if ways:
                hands[found], owners[found] = hand, owner
                weights[found] = ways * rates[int(not view.dealer), ranks_number(hand | shown)]
                found += 1
    return hands[:found], owners[:found], weights[:found]


@kernel
def _replay_all(
    views: Array,
    owners: Array,
    hands: Array,
    weights: Array,
    games: Array,
    past: Array,
    choices: Array,
) -> int:
    """Play the deal so far with each hand. Returns how many choices the opponent had in all.

    Each is a view in `past`, and a row of `choices`: the guess, and the rank that was played.
    """
    found = 0
    for guess, game in enumerate(games):
        view, first = views[owners[guess]], found
        _begin_play(view, hands[guess], game)
        for place in range(view.plays):
            card = view.played[place]
            if game.phase != PEG or not playable(game, game.turn) >> card & 1:
                break
            if game.turn == 1 and forced_action(game) == NONE:
                write_view(game, 1, past[found])
                choices[found, 0], choices[found, 1] = guess, card_rank(card)
                found += 1
            make_move(game, PLAY_CARD + card)
        if game.plays != view.plays or game.pile != view.pile or game.turn != 0:
            weights[guess] = 0  # The view's history breaks the rules.
        for then in past[first:found]:
            then.my_score = max(then.my_score + view.opp_score - game.scores[1], 0)
            then.opp_score = max(then.opp_score + view.my_score - game.scores[0], 0)
            then.target, then.stinkhole = view.target, view.stinkhole
        game.scores[0], game.scores[1] = view.my_score, view.opp_score
        game.target, game.stinkhole = view.target, view.stinkhole
    return found


@kernel
def _begin_play(view: ViewRow, hand: int, game: GameRow) -> None:
    """Set `game` to the start of the play, with `hand` as the opponent's unplayed cards.

    It begins from 0-0, so that no replay runs out of board.
    """
    game.target, game.dealer, game.winner = FULL_BOARD, int(not view.dealer), NONE
    game.until = END_OF_PLAY
    game.player_key = fold_in(view.seed, hand)
    hand_out(game, 0, 0, view.starter)
    game.phase, game.starter = PEG, view.starter
    game.hand[0] = game.kept[0] = view.kept
    game.hand[1] = game.kept[1] = hand | their_played(view)
    game.discards[0] = view.discards
    game.discards[1] = draw(fold_in(view.seed, -hand), unseen_cards(view) ^ hand, 2)
