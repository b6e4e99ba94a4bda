"""A block of paired games: the unit of work of every match."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from crib_agents.arena.luck.adjustment import Luck
from crib_agents.arena.scores import Start
from crib_agents.arena.turns import forgetting, play_out, take_turns
from crib_agents.players.base import Player
from crib_agents.players.copies import is_outside_bot
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import Stream, stream_keys
from crib_env.engine.rows import END_OF_GAME, SEED_BITS, TOTALS_SHAPE, Array
from crib_env.errors import whole_number
from crib_env.rules import Rules, check_rules, pegging_ranks


@dataclass(frozen=True)
class Conditions:
    seed: int = 0
    rules: Rules = Rules()
    stream: Stream = "evaluation"
    adjust: bool = False
    keep_moves: bool = False
    ranks: str | None = None  # With these, the games are pegging games.
    until: int = END_OF_GAME
    start: Start | None = None  # The players change places in a pair, since the first dealer does.

    def __post_init__(self) -> None:
        check_rules(self.rules)
        object.__setattr__(self, "seed", whole_number("seed", self.seed))
        if self.ranks is not None:
            object.__setattr__(self, "ranks", pegging_ranks("pegging", self.ranks, self.rules))

    def first_scores(self, dealer: int) -> tuple[int, int]:
        return self.start.by_seat(dealer) if self.start else (0, 0)


def seed_for(players: Iterable[Player], seed: int | None) -> int:
    """Return the seed given, or 0; but draw one for an outside bot, which could work out 0."""
    if seed is not None:
        return whole_number("seed", seed)
    return secrets.randbits(SEED_BITS) if any(map(is_outside_bot, players)) else 0


class Games(NamedTuple):
    """Finished games: for each pair, one for each of some first dealers."""

    scores: Array  # int64[pairs, dealers, seat]
    points: Array  # int[pairs, dealers, *TOTALS_SHAPE]
    luck: Array | None  # float64[pairs, dealers, kinds]
    moves: list[list[int]] | None  # By game, each move that was not forced.


class Block(NamedTuple):
    """Some pairs of a match, in which player A sits in seat 0."""

    numbers: range  # Of the pairs.
    scores: Array  # int64[pairs, first dealer, seat]
    points: Array  # int[games, *TOTALS_SHAPE]: the games' totals, or one row that is their sum
    luck: Array | None = None  # float64[pairs, kinds]: how far chance raised A's win rate
    moves: list[list[int]] | None = None  # By game, each move that was not forced.

    @classmethod
    def of(cls, numbers: range, parts: Sequence[Games]) -> "Block":
        """Join the games of both first dealers, which were played together or apart."""
        scores, points, luck, moves = zip(*parts, strict=True)
        return cls(
            numbers,
            np.hstack(scores),
            np.hstack(points).reshape(-1, *TOTALS_SHAPE),
            None if luck[0] is None else np.hstack(luck).mean(axis=1),
            moves[0] and [game for games in zip(*moves, strict=True) for game in games],
        )

    def wins(self) -> Array:
        """Return int64[pairs]: how many games of each pair A won."""
        return np.asarray((self.scores[..., 0] > self.scores[..., 1]).sum(axis=1))

    def swapped(self) -> "Block":
        """Return the scores, points and luck from B's side."""
        luck = None if self.luck is None else -self.luck
        return Block(self.numbers, self.scores[:, ::-1, ::-1], self.points[:, ::-1], luck)


def play_games(
    players: tuple[Player, Player],
    conditions: Conditions,
    numbers: range,
    dealers: tuple[int, ...],
    stop: Event,
) -> Games:
    """Play each of the games `numbers` once with each of `dealers` dealing first."""
    batch = start_games(conditions, np.array(numbers), dealers)
    games = batch.games
    made: list[list[int]] | None = [[] for _ in games] if conditions.keep_moves else None
    luck = Luck(batch, players) if conditions.adjust else None
    if luck is None and made is None:
        play_out(batch, players, stop)
    else:
        with forgetting(batch, players):
            for seat, index, moves in take_turns(batch, players, stop):
                if luck:
                    luck.add(seat, index, moves)
                if made is not None:
                    for place, move in zip(index.tolist(), moves.tolist(), strict=True):
                        made[place].append(move)
    shape = len(numbers), len(dealers)
    return Games(
        games["scores"].astype(np.int64).reshape(*shape, 2),
        games["totals"].reshape(*shape, *TOTALS_SHAPE).copy(),
        luck.by_game(stop).reshape(*shape, -1) if luck else None,
        made,
    )


def start_games(conditions: Conditions, numbers: Array, dealers: tuple[int, ...]) -> Batch:
    """Begin a batch whose neighbouring rows have the same deals, one for each first dealer."""
    batch = Batch(len(dealers) * len(numbers), conditions.rules, conditions.until, conditions.ranks)
    keys = stream_keys(conditions.seed, conditions.stream)
    for first, dealer in enumerate(dealers):
        rows = np.arange(first, len(batch.games), len(dealers))
        batch.start(rows, keys, numbers, Opening(dealer, conditions.first_scores(dealer)))
    return batch
