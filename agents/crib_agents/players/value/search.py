"""Near the end of the game, each card is tried against every hand that the opponent may hold.

In each trial both seats go on by their own views, so neither acts on cards that it cannot see.
The trial ends in the true counts of both hands, which the network can only guess at.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.beliefs import ValueFunction, infer_hands
from crib_agents.players.value.board import Board, crib_bonus
from crib_agents.players.value.settings import PlaySettings
from crib_env.cards import SUITS
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.points import show_points
from crib_env.engine.rows import NONE, PEG, PLAY_RANK, Array

_VIEWS = 16  # At a time, to bound memory.


class Search(NamedTuple):
    board: Board
    keep_rates: Array
    value_function: ValueFunction
    settings: PlaySettings

    def improve(self, views: Array, estimates: ActionValues) -> None:
        """Change `estimates.values`, for the views where that is worth the time."""
        chosen = np.flatnonzero(self._is_worthwhile(views, estimates))
        for first in range(0, len(chosen), _VIEWS):
            group = chosen[first : first + _VIEWS]
            games, owners, weights = infer_hands(
                views.take(group), self.keep_rates, self.value_function, self.settings
            )
            guesses, ranks = np.nonzero(estimates.legal[group[owners]])
            trials = Batch.of(games.take(guesses))
            leads = trials.games["scores"] @ [1, -1]
            self._play_out(trials, owners[guesses], PLAY_RANK + ranks)
            outcomes = np.empty((len(ranks), 2))
            outcomes[:, CHANCE] = _chances(trials.games, self.board.hands_known)
            outcomes[:, POINTS] = trials.games["scores"] @ [1, -1] - leads
            cells = group[owners[guesses]], ranks
            shares = self.settings.search_weight * weights[guesses, None]
            np.add.at(estimates.values, cells, shares * (outcomes - estimates.values[cells]))

    def _is_worthwhile(self, views: Array, estimates: ActionValues) -> Array:
        settings = self.settings
        needs = views["target"] - np.maximum(views["my_score"], views["opp_score"])
        they_hold = 4 - views["plays"] + np.bitwise_count(views["mine"])
        # With no card there is nothing to guess, and with four there is too much.
        widest_gaps = np.array([0, *settings.widest_gaps, 0])[they_hold]
        least_stakes = np.array([np.inf, *settings.least_stakes, np.inf])[they_hold]
        utilities = np.sort(np.where(estimates.legal, estimates.utilities(), -np.inf))
        close = utilities[:, -1] - utilities[:, -2] < widest_gaps
        return np.asarray(
            close & (needs <= settings.search_within) & (estimates.stakes >= least_stakes)
        )

    def _play_out(self, trials: Batch, owners: Array, first_moves: Array) -> None:
        value_function, temperature = self.value_function, self.settings.rollout_temperature
        trials.move(np.arange(len(first_moves)), first_moves)
        while len(index := trials.in_phase(PEG)):
            moves, seats = trials.forced_actions(index), trials.games["turn"][index]
            if (theirs := (moves == NONE) & (seats == 1)).any():
                views = trials.views(index[theirs])
                moves[theirs] = PLAY_RANK + value_function(views).choose(views, temperature)
            if (mine := (moves == NONE) & (seats == 0)).any():
                moves[mine] = _own_moves(
                    trials.views(index[mine]), owners[index[mine]], value_function
                )
            trials.move(index, moves)


def _own_moves(views: Array, owners: Array, value_function: ValueFunction) -> Array:
    """Return seat 0's move in each trial. Trials that have gone the same way share one answer."""
    ranks = (views["played"] // len(SUITS) % 16) @ 16 ** np.arange(8)
    ways = (owners << 8 | views["mine"]) << 32 | ranks
    _, firsts, alike = np.unique(ways, return_index=True, return_inverse=True)
    distinct = views.take(firsts)
    return np.asarray(PLAY_RANK + value_function(distinct).choose(distinct)[alike])


@allocating_kernel
def _chances(games: Array, tables: Array) -> Array:
    """Return seat 0's chance after the play, with both hands counted in order, float64[n]."""
    chances, needs = np.empty(len(games)), np.empty(2, np.int64)
    for row, game in enumerate(games):
        if game.winner != NONE:
            chances[row] = game.winner == 0
            continue
        for seat in range(2):
            hand = show_points(game.kept[seat], game.starter, False)
            needs[seat] = max(game.target - game.scores[seat] - hand, 0)
        if needs[game.dealer]:
            needs[game.dealer] = max(needs[game.dealer] - round(crib_bonus(game.discards[0])), 1)
        chances[row] = tables[int(game.stinkhole), int(game.dealer == 0), needs[0], needs[1]]
    return chances
