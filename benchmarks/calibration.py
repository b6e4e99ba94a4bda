"""The champion's stated chances to win in its own games, against what happened.

A game's result holds the luck of every later deal. The board's chance once the deal is over holds
none of it, so that column is the sharper one, though it takes the board on trust.
"""

import argparse
from itertools import pairwise

import numpy as np

from crib_agents.players.blueprint.board import WIN
from crib_agents.players.shipped import coach
from crib_env import Rules
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import DISCARD, PEG, PLAY_RANK, Array
from manual import Row, Table, parse, signed

CALIBRATION = Table(
    "champion.md",
    "calibration",
    ["Moves", "Number", "Stated", "Less the board after the deal", "Less the share won"],
)


def stated_chances(views: Array, moves: Array) -> Array:
    """float64[n]: what `advise` says of these moves, for views in one phase."""
    if views["phase"][0] == DISCARD:
        chances = coach().discard_chances(views)
    else:
        chances = coach().play_values(views)[..., WIN]
        moves = moves - PLAY_RANK
    return np.asarray(chances[np.arange(len(views)), moves])


def board_chances(games: Array, seats: Array) -> Array:
    """float64[n]: these seats' chances, in games that are between two deals or over."""
    rows, dealers = np.arange(len(games)), games["dealer"]
    needs = np.maximum(121 - games["scores"], 0)
    pones = coach().payoffs(False).before_deal[needs[rows, 1 - dealers], needs[rows, dealers], WIN]
    return np.asarray(np.where(seats == dealers, 1 - pones, pones))


def mean_error(games: Array, errors: Array) -> str:
    """In points, with a 95% interval. The moves of one game are not independent."""
    half = 1.96 * np.linalg.norm(np.bincount(games, errors - errors.mean())) / len(errors)
    return f"{signed(100 * errors.mean(), 1)} ± {100 * half:.1f}"


def self_play(count: int, seed: int) -> list[Array]:
    """For every move: its game, whether it is a discard, the leader's need, and three chances."""
    batch, everyone, rows = Batch(count, Rules()), np.arange(count), []
    batch.start(everyone, stream_keys(seed, "evaluation"), everyone, Opening())
    while (batch.games["winner"] < 0).any():
        deal = []
        for phase in (DISCARD, PEG):
            while len(index := batch.in_phase(phase)):
                moves = coach().moves(views := batch.views(index))
                needs = 121 - batch.games["scores"][index].max(axis=1)
                seats, stated = batch.games["turn"][index], stated_chances(views, moves)
                deal.append((index, seats, views["phase"] == DISCARD, needs, stated))
                batch.move(index, moves)
        games, seats, *figures = map(np.concatenate, zip(*deal, strict=True))
        rows.append((games, seats, *figures, board_chances(batch.games[games], seats)))
    games, seats, *figures = map(np.concatenate, zip(*rows, strict=True))
    return [games, *figures, batch.games["winner"][games] == seats]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600)
    parser.add_argument("--seed", type=int, default=7)
    asked = parse(parser)
    games, is_discard, needs, stated, *truths = self_play(asked.games, asked.seed)

    def row(name: str, within: Array) -> Row:
        errors = (mean_error(games[within], (stated - each)[within]) for each in truths)
        return [name, f"{within.sum():,}", f"{stated[within].mean():.1%}", *errors]

    rows = (
        row(
            f"{name}, the leader needing {low + 1}–{high}",
            of_kind & (low < needs) & (needs <= high),
        )
        for name, of_kind in (("Discards", is_discard), ("Cards", ~is_discard))
        for low, high in pairwise((0, 8, 20, 40, 121))
    )
    CALIBRATION.publish(rows, asked.write)


if __name__ == "__main__":
    main()
