"""How far chance moved each game: control variates, as in AIVAT (arXiv 1612.06915).

Each kind of luck is an estimate of seat 0's chance to win with what chance gave, less its mean over
what chance might as well have given. So it has mean zero exactly, however poor the estimate is.
"""

from functools import cache
from pathlib import Path
from threading import Event

import numpy as np
import safetensors.numpy

from crib_agents.arena.luck.rollouts import (
    chance_after_deal,
    deal_another,
    luck_of_choices,
    luck_of_deals,
    luck_of_sampling,
)
from crib_agents.arena.turns import blamed, take_turns
from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import DISCARD, END_OF_DEAL, GAME, Array
from crib_env.moves import as_actions

LUCK_KINDS = ("deals", "choices", "sampling", "replays")
_DEALS, _CHOICES, _SAMPLING, _REPLAYS = range(len(LUCK_KINDS))

# It is never changed: another board would be another file. benchmarks/luck_board.py made it.
BOARD_FILE = Path(__file__).with_name("luck-board-v1.safetensors")

_OTHER_DEALS = 6  # How many other deals are replayed for each. More gain little for their time.
_ROWS = 256  # Deals to replay at a time, to bound memory.


@cache
def luck_board() -> Array:
    """Return the luck adjustment's table of the chance to win before a deal.

    It is float32[stinkhole, dealer, own need, opponent's need].
    """
    return safetensors.numpy.load_file(BOARD_FILE)["before_deal"]


def may_ask(player: Player) -> bool:
    """Whether a player may be asked more than its games ask of it.

    It must be fast, and no question may change its play. That leaves out `cmd:` bots, and users'
    own objects and functions, which may keep state.
    """
    return player.threadsafe and not (player.slow or player.has_memory)


class Luck:
    """A running measure of each kind of luck in a batch of paired games."""

    def __init__(self, batch: Batch, players: tuple[Player, Player]) -> None:
        self._batch, self._players = batch, players
        self._luck = np.zeros((len(batch.games), len(LUCK_KINDS)))
        self._dealt: list[tuple[Array, Array]] = []  # The index of games, and their fresh deals.
        # By seat, whether it samples its moves: None until they show it. If not, it is not asked.
        self._samples: list[bool | None] = [None if may_ask(each) else False for each in players]

    def add(self, seat: int, index: Array, moves: Array) -> None:
        """Add the luck of the moves that `seat` is about to make in the games `index`."""
        games, board, actions = self._batch.games.take(index), luck_board(), as_actions(moves)
        games["until"] = END_OF_DEAL
        fresh = (games["phase"] == DISCARD) & (games["dealer"] != seat)
        self._dealt.append((index[fresh], deals := games.compress(fresh)))
        self._luck[index[fresh], _DEALS] += luck_of_deals(deals, board)
        player, opponent = self._players[seat], self._players[1 - seat]
        if not is_heuristic(player):
            known = is_heuristic(opponent)
            self._luck[index, _CHOICES] += luck_of_choices(games, actions, known, board)
        if self._samples[seat] is not False:
            with blamed(player, seat):
                probabilities = player.action_probabilities(self._batch.views(index))
            self._luck[index, _SAMPLING] += luck_of_sampling(games, actions, probabilities, board)
            self._samples[seat] = self._samples[seat] or bool(probabilities.max(axis=1).min() < 1)

    def by_game(self, stop: Event) -> Array:
        """Return each game's luck, float64[games, kinds], once the games are over."""
        luck, fast = self._luck.copy(), tuple(each.without_search() for each in self._players)
        # Against the heuristic the other kinds see every choice, so replays would add little.
        if all(map(may_ask, fast)) and not any(map(is_heuristic, fast)):
            index = np.concatenate([index for index, _ in self._dealt])
            deals = np.concatenate([deals for _, deals in self._dealt], dtype=GAME)
            for first in range(0, len(index), _ROWS):
                rows = slice(first, first + _ROWS)
                replayed = _luck_of_replays(deals[rows], (fast[0], fast[1]), stop)
                np.add.at(luck[:, _REPLAYS], index[rows], replayed)
        return luck


def _luck_of_replays(deals: Array, players: tuple[Player, Player], stop: Event) -> Array:
    """Return the luck of each fresh deal, float64[n], when these players play it out."""
    games = deals.repeat(1 + _OTHER_DEALS)
    _deal_others(games)
    for _ in take_turns(Batch.of(games), players, stop):
        pass
    chances = _chances(games, luck_board()).reshape(len(deals), -1)
    return np.asarray(chances[:, 0] - chances[:, 1:].mean(axis=1))


@kernel
def _deal_others(games: Array) -> None:
    for row, game in enumerate(games):
        other = row % (1 + _OTHER_DEALS)
        if other:
            deal_another(game, other - 1)


@allocating_kernel
def _chances(games: Array, board: Array) -> Array:
    return np.array([chance_after_deal(game, board) for game in games])
