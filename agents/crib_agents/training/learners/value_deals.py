"""The value learner's experience: deals from all over the board, each played with two discards."""

from typing import NamedTuple

import numpy as np

from crib_agents.envs.mix import Seating
from crib_agents.players.sampling import choose
from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.board import Board
from crib_agents.players.value.pegging import end_of_play
from crib_agents.players.value.player import ValuePlayer
from crib_agents.training.config.schema import ValueSection
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import ranks_number, suit_points
from crib_env.engine.rows import END_OF_PLAY, NONE, PEG, PLAY_RANK, Array, GameRow
from crib_env.engine.sets import (
    FULL_DECK,
    card_rank,
    card_suit,
    lowest,
    without_lowest,
)
from crib_env.engine.tables import RANK_POINTS
from crib_env.rules import Rules

_RIVAL_TEMPERATURE = 1.0  # In points.
_FORCED_SHARE = 8  # One forced card in this many is learned from, so that advice has its value.
_ENDGAME = 26  # Both seats need no more than this.


class Samples(NamedTuple):
    """The network's inputs and targets from one batch of deals.

    Targets are remainders, float32[..., 2]: the chance in stakes, and the points.
    """

    play_inputs: Array  # float32[n, inputs]
    play_ranks: Array  # int64[n]
    play_targets: Array  # [n, 2]
    discard_inputs: Array  # float32[deals, best and rival, inputs]
    discard_targets: Array  # [deals, best and rival, 2]


class _Ply(NamedTuple):
    rows: Array
    seats: Array
    leads: Array
    estimates: ActionValues
    ranks: Array
    best: Array


class Deals:
    """A source of training deals. The learner has seat 0, and seat 1 where no opponent does."""

    def __init__(
        self, board: Board, opponents: Seating, rules: Rules, settings: ValueSection
    ) -> None:
        self._board, self._opponents, self._rules = board, opponents, rules
        self._size, self._trace = settings.deals, settings.trace
        self._starts = _start_weights(board, rules, settings.endgame_weight).cumsum()
        # By row, seat 1's place among the opponents. Row `size + i` is the twin of row `i`.
        counts = [games for _, games in opponents]
        seated = np.searchsorted(np.cumsum(counts), np.arange(self._size), "right")
        self._seated = np.tile(seated, 2)

    def play(self, learner: ValuePlayer, rng: np.random.Generator, temperature: float) -> Samples:
        batch, size = self._deal(rng), self._size
        before, firsts = batch.games.copy(), np.arange(size)
        views = batch.views(firsts, 0)
        discards = learner.discard_values(views)
        best = discards.choose(views)
        discards.legal[firsts, best] = 0
        tried = np.stack(
            [best, choose(views, discards.utilities(), discards.legal, _RIVAL_TEMPERATURE)]
        )
        self._discard(learner, batch, tried.ravel())
        plies = self._peg(learner, batch, temperature)

        outcomes = _outcomes(before, batch.games, self._board.crib_known).reshape(2, size, 2)
        remainders = (outcomes - discards.computed[firsts, tried]) / discards.units()
        return Samples(
            np.concatenate([ply.estimates.inputs for ply in plies]),
            np.concatenate([ply.ranks for ply in plies]),
            self._returns(batch, plies).astype(np.float32),
            discards.inputs[firsts[:, None], tried.T],
            remainders.swapaxes(0, 1).astype(np.float32),
        )

    def _deal(self, rng: np.random.Generator) -> Batch:
        target, batch = self._rules.target, Batch(2 * self._size, self._rules, END_OF_PLAY)
        keys = rng.integers(2**64, size=2, dtype=np.uint64)
        batch.start(np.arange(2 * self._size), keys, np.tile(np.arange(self._size), 2), Opening())
        drawn = np.searchsorted(self._starts, rng.random(self._size) * self._starts[-1])
        needs = np.tile(np.column_stack(np.divmod(drawn, target)), (2, 1)) + 1
        pone_first = batch.games["dealer"][:, None] == 1
        batch.games["scores"] = target - np.where(pone_first, needs, needs[:, ::-1])
        return batch

    def _discard(self, learner: ValuePlayer, batch: Batch, own: Array) -> None:
        theirs = np.empty(self._size, np.int64)
        players = [*(player for player, _ in self._opponents), learner]
        for place, player in enumerate(players):
            if len(index := np.flatnonzero(self._seated[: self._size] == place)):
                views = batch.views(index, 1)
                views["on_move"] = True  # A dealer learns nothing by waiting for pone.
                theirs[index] = player.moves(views)
        rows = np.arange(2 * self._size)
        for _ in range(2):
            batch.move(rows, np.where(batch.games["turn"] == 0, own, np.tile(theirs, 2)))

    def _peg(self, learner: ValuePlayer, batch: Batch, temperature: float) -> list[_Ply]:
        plies = []
        while len(index := batch.in_phase(PEG)):
            views, seats = batch.views(index), batch.games["turn"][index]
            moves = batch.forced_actions(index)
            learns = (moves == NONE) | (views["seed"] < 2**64 // _FORCED_SHARE)
            for place, (player, _) in enumerate(self._opponents):
                theirs = (seats == 1) & (self._seated[index] == place)
                learns &= ~theirs
                if (asked := theirs & (moves == NONE)).any():
                    moves[asked] = player.moves(views.compress(asked))
            views = views.compress(learns)
            estimates = learner.play_values(views)
            ranks, best = estimates.choose(views, temperature), estimates.choose(views)
            leads = views["my_score"] - views["opp_score"]
            plies.append(_Ply(index[learns], seats[learns], leads, estimates, ranks, best))
            moves[learns] = PLAY_RANK + ranks
            batch.move(index, moves)
        return plies

    def _returns(self, batch: Batch, plies: list[_Ply]) -> Array:
        """Return the play's targets by Q(λ), working backwards through each seat's own moves."""
        rows = np.arange(len(batch.games))
        ahead = np.empty((len(rows), 2, 2))  # By row and seat: the chance, and the final lead.
        for seat in (0, 1):
            views = batch.views(rows, seat)
            ahead[:, seat, CHANCE] = end_of_play(views, self._board.own_hand_known)
            ahead[:, seat, POINTS] = views["my_score"] - views["opp_score"]
        targets = []
        for index, seats, leads, estimates, ranks, best in reversed(plies):
            each, so_far = np.arange(len(index)), np.outer(leads, [0, 1])
            result = ahead[index, seats] - so_far
            targets.append((result - estimates.computed[each, ranks]) / estimates.units())
            surprise = result - estimates.values[each, ranks]
            ahead[index, seats] = so_far + estimates.values[each, best] + self._trace * surprise
        return np.concatenate(targets[::-1])


def _start_weights(board: Board, rules: Rules, endgame_weight: float) -> Array:
    """Return the weight of starting a deal at pone's need and the dealer's, each from 1.

    Deals start most often where points matter most.
    """
    needs = slice(1, rules.target + 1)
    weights = board.stakes[int(rules.stinkhole), 0, needs, needs].copy()
    weights[:_ENDGAME, :_ENDGAME] *= endgame_weight
    return np.asarray(weights)


@allocating_kernel
def _outcomes(before: Array, after: Array, tables: Array) -> Array:
    """Return what seat 0's discard came to, less the luck of the starter, float64[rows, 2]."""
    outcomes = np.zeros((len(after), 2))
    for row, game in enumerate(after):
        start, dealer = before[row], game.dealer == 0
        table = tables[int(game.stinkhole), int(dealer)]
        # The starter's luck is measured after the usual pegging, so that it has mean zero.
        mine = max(game.target - start.scores[0] - 2 - dealer, 1)
        theirs = max(game.target - start.scores[1] - 3 + dealer, 1)
        starters = FULL_DECK ^ start.hand[0] ^ start.hand[1]
        ranks = ranks_number(game.kept[0]), ranks_number(game.discards[0] | game.discards[1])
        while starters:
            chance, points = _show(table, game, ranks, lowest(starters), mine, theirs)
            outcomes[row, CHANCE] += chance / 40
            outcomes[row, POINTS] += points / 40
            starters = without_lowest(starters)
        outcomes[row, CHANCE] -= _show(table, game, ranks, game.starter, mine, theirs)[0]
        mine, theirs = game.target - game.scores[0], game.target - game.scores[1]
        if mine and theirs:
            outcomes[row, CHANCE] += _show(table, game, ranks, game.starter, mine, theirs)[0]
        else:
            outcomes[row, CHANCE] += mine == 0
        outcomes[row, POINTS] += theirs - mine - (start.scores[0] - start.scores[1])
    return outcomes


@kernel
def _show(
    table: Array, game: GameRow, ranks: tuple[int, int], starter: int, mine: int, theirs: int
) -> tuple[float, int]:
    """Return seat 0's chance at these needs, and its hand ± the crib."""
    thrown = game.discards[0] | game.discards[1]
    hand = RANK_POINTS[ranks[0], card_rank(starter)] + suit_points(
        game.kept[0], card_suit(starter), False
    )
    crib = RANK_POINTS[ranks[1], card_rank(starter)] + suit_points(thrown, card_suit(starter), True)
    if game.dealer == 0:
        return table[max(mine - hand - crib, 0), theirs], hand + crib
    return table[max(mine - hand, 0), max(theirs - crib, 0)], hand - crib
