"""A whole step of the two-seat environment, in one pass over the games.

It does what `Episodes` does in several. Each game stays in the cache from its move to its
observation, and the row is cleared while the move is worked out.
"""

from typing import NamedTuple

import numpy as np

from crib_env.engine.batch import start_numbered
from crib_env.engine.kernel import kernel
from crib_env.engine.pegging_game import deal_fours
from crib_env.engine.rows import OVER, VIEW, Array
from crib_env.engine.views import write_view
from crib_env.envs.episodes import Episodes
from crib_env.envs.streams import STRIDE
from crib_env.observations.version_1 import BuiltIn, clear, room_for_features, write_observation
from crib_env.rewards import OWN, move_and_pay


class Step(NamedTuple):
    """The result of a step. Where `done` is true, the first three describe the next game."""

    observation: Array  # float32[n, size], for the seat to move
    action_mask: Array  # int8[n, 28]
    seat: Array  # int64[n], the seat to move
    rewards: Array  # float32[n, 2], by seat
    done: Array  # bool[n]


def fits_one_pass(episodes: Episodes) -> bool:
    """Whether a step can be made in one pass.

    Users' functions and stacked deals need Python between the parts of a step.
    """
    stacked = episodes.batch.stacked or episodes.opening.stack
    return isinstance(episodes.observation, BuiltIn) and episodes.reward != OWN and not stacked


def step_in_one_pass(episodes: Episodes, moves: Array, step: Step, ended: Array) -> None:
    """Make `moves`, int64[n], and fill `step`. Games that end are copied into GAME[n]."""
    streams, opening = episodes.streams, episodes.opening
    rows = episodes.batch.games, episodes.accounts, streams.keys, streams.numbers, moves, ended
    terms = episodes.reward, episodes.prizes, bool(episodes.options.skip_forced)

    def work(part: slice) -> None:
        episodes.charge(episodes.everyone[part], moves[part])
        room = np.empty(1, VIEW), room_for_features(step.observation)
        _step_games(
            part.start, part.stop, *rows, *step, *terms, opening.dealer, *opening.scores, *room
        )

    episodes.in_parts(work, moves)
    streams.set_apart(episodes.batch, step.done)


# Its arguments are flat, since numba is slow to tell the type of a tuple.
@kernel
def _step_games(
    first: int, stop: int,
    games: Array, accounts: Array, keys: Array, numbers: Array, moves: Array, ended: Array,
    vectors: Array, masks: Array, seats: Array, rewards: Array, done: Array,
    reward: int, prize: Array, skip_forced: bool,
    dealer: int, first_score: int, second_score: int,
    views: Array, values: Array | None,
) -> None:  # fmt: skip
    for i in range(np.uint64(first), np.uint64(stop)):
        game, account = games[i], accounts[i]
        clear(vectors[i])
        move_and_pay(game, account, moves[i], reward, prize, skip_forced)
        for seat in range(2):
            rewards[i, seat], account.earned[seat] = account.earned[seat], 0
        done[i] = game.phase == OVER
        if done[i]:
            ended[i] = game
            start_numbered(game, keys[i], numbers[i], dealer, first_score, second_score)
            if game.ranks:
                deal_fours(game)
            numbers[i] += STRIDE
            account.owed[0] = account.owed[1] = 0
        seats[i] = game.turn
        write_view(game, game.turn, views[0])
        write_observation(views[0], vectors[i], masks[i], values)
