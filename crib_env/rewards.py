"""What a learner earns. Every built-in reward is zero-sum over an episode."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from crib_env.checks import checked_numbers
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, is_legal, make_move, skip_play
from crib_env.engine.points import value_discards
from crib_env.engine.rows import (
    DISCARD,
    LAST_CARD,
    NONE,
    OVER,
    PLAYED,
    PONE_HAND,
    Array,
    GameRow,
)
from crib_env.rules import Rules
from crib_env.view import Views

REWARDS = ("win", "match", "points", "skill")
WIN, MATCH, POINTS, SKILL, OWN = range(5)

# A user's own: float[n], from one seat's views before a step and after it.
RewardFunction = Callable[[Views, Views], Any]

# By reward, what a forfeit costs: more than legal play can lose, even after the best start.
# The scale of an own reward is unknown, so it takes the price of `points`.
FORFEIT = np.array([2, 4, 250, 1000, 250])

# `earned` is paid out with the next step. `owed` waits for the show, or it would leak.
ACCOUNT = np.dtype([("earned", "f8", 2), ("owed", "f8", 2)])


def reward_number(reward: str | RewardFunction) -> int:
    """Return the number by which compiled code knows a reward."""
    return REWARDS.index(reward) if isinstance(reward, str) else OWN


def own_rewards(reward: RewardFunction, before: Views, after: Views) -> Array:
    """Return what a user's reward function pays, checked, as float64[n]."""
    name = getattr(reward, "__name__", type(reward).__name__)
    return checked_numbers(f'The reward "{name}"', reward(before, after), (len(after),), np.float64)


@cache
def prizes(reward: int, rules: Rules) -> Array:
    """Return what the winner is paid at the end, by the loser's score, float64[target]."""
    scoring = {WIN: "games", MATCH: rules.scoring or "casual"}.get(reward)
    paid = [rules.match_points(score, scoring) if scoring else 0 for score in range(rules.target)]
    return np.array(paid, np.float64)


@kernel
def first_illegal(games: Array, index: Array, actions: Array) -> int:
    """Return the first place in `index` whose action is illegal, or NONE."""
    for i, place in enumerate(index):
        if not is_legal(games[place], actions[i]):
            return i
    return NONE


@kernel
def charge_discards(
    games: Array, accounts: Array, index: Array, moves: Array, values: Array
) -> None:
    """Charge each discard for what it gives up, under `skill`, before `moves` are made.

    `values` is room to work in, float64[15].
    """
    for i, place in enumerate(index):
        game, account, move = games[place], accounts[place], moves[i]
        if move != NONE and game.phase == DISCARD:
            best = value_discards(game.hand[game.turn], game.turn == game.dealer, values)
            account.earned[game.turn] -= values[best] - values[move]
            account.owed[1 - game.turn] += values[best] - values[move]


@kernel
def move_all(
    games: Array,
    accounts: Array,
    index: Array,
    moves: Array,
    reward: int,
    prize: Array,
    skip_forced: bool,
) -> None:
    """Make `moves`, int64[n], in the games of `index`, and credit ACCOUNT[size]."""
    for i, place in enumerate(index):
        move_and_pay(games[place], accounts[place], moves[i], reward, prize, skip_forced)


@kernel
def move_and_pay(
    game: GameRow, account: GameRow, move: int, reward: int, prize: Array, skip_forced: bool
) -> None:
    """Make a move, and credit its rewards to `account`. A `move` of NONE forfeits."""
    if move == NONE:
        game.phase, game.winner = OVER, 1 - game.turn
        _transfer(account, 1 - game.turn, FORFEIT[reward])
        _settle(account)
    while move != NONE:
        lead = game.scores[0] - game.scores[1]
        make_move(game, move)
        skip_play(game)
        if reward == POINTS:
            _transfer(account, 0, game.scores[0] - game.scores[1] - lead)
        elif reward == SKILL:
            _pay_skill(game, account)
        elif game.phase == OVER and game.winner != NONE:
            _transfer(account, game.winner, prize[game.scores[1 - game.winner]])
        # Each seat plays its own first card, or a pegging game could end within a reset.
        first_card = game.ranks != 0 and game.plays < 2
        move = forced_action(game) if skip_forced and not first_card else NONE


@kernel
def pay_out(accounts: Array, paid: Array) -> None:
    """Move what each seat has earned from ACCOUNT[size] into `paid`, float64[size, 2]."""
    for i, account in enumerate(accounts):
        for seat in range(2):
            paid[i, seat], account.earned[seat] = account.earned[seat], 0


@kernel
def _pay_skill(game: GameRow, account: GameRow) -> None:
    for entry in range(game.log_size):
        kind = game.log_kind[entry]
        if kind in (PLAYED, LAST_CARD):
            _transfer(account, game.log_seat[entry], game.log_points[entry])
        elif kind == PONE_HAND:
            _settle(account)
    if game.phase == OVER:
        _settle(account)


@kernel
def _transfer(account: GameRow, seat: int, amount: float) -> None:
    account.earned[seat] += amount
    account.earned[1 - seat] -= amount


@kernel
def _settle(account: GameRow) -> None:
    for seat in range(2):
        account.earned[seat] += account.owed[seat]
        account.owed[seat] = 0
