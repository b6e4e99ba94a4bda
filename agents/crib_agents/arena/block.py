"""A block of paired games: the unit of work of every match."""

from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from crib_agents.arena.luck import Luck
from crib_agents.arena.turns import advance, forgetting, take_turns
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline, baseline_move
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import Stream, stream_keys
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import END_OF_GAME, OVER, PLAY_RANK, VIEW, Array
from crib_env.engine.views import write_view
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

    def __post_init__(self) -> None:
        check_rules(self.rules)
        object.__setattr__(self, "seed", whole_number("seed", self.seed))
        if self.ranks is not None:
            object.__setattr__(self, "ranks", pegging_ranks("pegging", self.ranks, self.rules))


class Block(NamedTuple):
    """Player A sits in seat 0."""

    numbers: range  # Of the pairs.
    scores: Array  # int64[pairs, first dealer, seat]
    points: Array  # int[games, *TOTALS_SHAPE]: the games' totals, or one row that is their sum
    luck: Array | None = None  # float64[pairs, kinds]: how far chance raised A's win rate
    moves: list[list[int]] | None = None  # By game, each move that was not forced.

    def wins(self) -> Array:
        """int64[pairs]: how many games of each pair A won."""
        return np.asarray((self.scores[..., 0] > self.scores[..., 1]).sum(axis=1))

    def swapped(self) -> "Block":
        """The scores and points from B's side."""
        return Block(self.numbers, self.scores[:, ::-1, ::-1], self.points[:, ::-1])


def play_block(
    players: tuple[Player, Player], conditions: Conditions, numbers: range, stop: Event
) -> Block:
    """Play each of the games `numbers` twice: each player gets both sides."""
    batch = paired_batch(conditions, np.array(numbers))
    games = batch.games
    made: list[list[int]] | None = [[] for _ in games] if conditions.keep_moves else None
    luck = Luck(batch, players) if conditions.adjust else None
    bots = tuple(player.number for player in players if isinstance(player, Baseline))
    if len(bots) == 2 and luck is None and made is None:
        _play_baselines(games, bots, np.zeros(1, VIEW), np.empty(PLAY_RANK))
    else:
        with forgetting(batch, players):
            for seat, index, moves in take_turns(batch, players, stop):
                if luck:
                    luck.add(seat, index, moves)
                if made is not None:
                    for place, move in zip(index.tolist(), moves.tolist(), strict=True):
                        made[place].append(move)
    scores = games["scores"].astype(np.int64).reshape(-1, 2, 2)
    return Block(
        numbers, scores, games["totals"].copy(), luck.by_pair(stop) if luck else None, made
    )


def paired_batch(conditions: Conditions, numbers: Array, until: int = END_OF_GAME) -> Batch:
    """Rows 2i and 2i + 1 have the same deals, with seat 0 and with seat 1 dealing first."""
    batch = Batch(2 * len(numbers), conditions.rules, until, conditions.ranks)
    keys = stream_keys(conditions.seed, conditions.stream)
    for dealer in (0, 1):
        batch.start(np.arange(dealer, len(batch.games), 2), keys, numbers, Opening(dealer))
    return batch


@kernel
def _play_baselines(games: Array, bots: tuple[int, ...], views: Array, values: Array) -> None:
    """Play each game to its end: the same games as the batched loop, in a third less time.

    `views`, VIEW[1], and `values`, float64[15], are room to work in.
    """
    view = views[0]
    for game in games:
        while game.phase != OVER:
            write_view(game, game.turn, view)
            advance(game, baseline_move(bots[game.turn], view, values))
