"""What the rollout learner learns from: several moves, each played out on the same cards."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crib_agents.arena.rollout import Ends, rollout
from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.policy.two_networks import TwoNetworks
from crib_agents.players.value.board import Board, side
from crib_agents.training.config.schema import RolloutsSection
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import DISCARD, PEG, PLAY_RANK, Array
from crib_env.envs.two_seat import TwoSeatVectorEnv, vector_env
from crib_env.observations.choices import PLAY_SIZE, discard_inputs, legal_plays, play_inputs
from crib_env.rules import Rules

SHOW, PLAY = range(2)  # The parts of a discard's value, which the network learns apart.

_LEAST_STAKE = 0.01  # In a game that is all but decided, a point is not taken to be worth less.
_MOVES_A_POINT = 0.5  # About, in a game.


class Samples(NamedTuple):
    """Positions for one network, each with k moves. A discard's value has two parts."""

    inputs: Array  # float32[n, k, size]
    worths: Array  # float32[n, parts, k]: what each move's rollout was worth
    tried: Array  # float32[n, parts, k]: 1 for a move that was played out, and 0 for the others


class Games:
    """Games in which the learner has seat 0, and seat 1 too if there is no `opponent`."""

    def __init__(
        self,
        size: int,
        opponent: Player | None,
        rules: Rules,
        worth: Callable[[Ends, Array, Array], Array],
        settings: RolloutsSection,
        rng: np.random.Generator,
    ) -> None:
        self._env = vector_env(size, rules=rules, skip_forced=True, illegal="raise")
        self._now = self._env.reset(seed=int(rng.integers(2**62)))
        self.opponent, self._settings, self._rng = opponent, settings, rng
        self._rules, self._worth = rules, worth
        self.deals = 0.0  # That have been learned from.

    def spread_out(self, learner: TwoNetworks) -> None:
        """Begin the games at different times, so that a batch has every part of the board."""
        moves = max(round(_MOVES_A_POINT * self._rules.target), 8)
        beginnings = self._rng.integers(moves, size=self._env.num_envs)
        for move in range(moves):
            self._advance(learner.moves(self._env.views().rows))
            self._now = self._env.reset(options={"reset_mask": beginnings == move})

    def step(self, learner: TwoNetworks) -> dict[str, Samples]:
        """Try several moves wherever the learner is to move, and then make one in every game."""
        views, settings = self._env.views().rows, self._settings
        values = np.where(self._now.action_mask, learner.values(views), -np.inf)
        is_own = (self._now.seat == 0) | (self.opponent is None)
        discarding, samples = is_own & (views["phase"] == DISCARD), {}
        self.deals += discarding.sum() / (1 if self.opponent else 2)
        if len(rows := np.flatnonzero(discarding)):
            samples["discard"] = self._try_discards(learner, rows, views.take(rows), values[rows])
        if len(rows := np.flatnonzero(is_own & (views["phase"] == PEG))):
            samples["play"] = self._try_plays(learner, rows, views.take(rows))
        noise = settings.explore_plays * self._rng.gumbel(size=values.shape)
        self._advance(np.where(discarding[:, None], values, values + noise).argmax(axis=1))
        return samples

    def _advance(self, actions: Array) -> None:
        if self.opponent and (theirs := self._now.seat == 1).any():
            actions[theirs] = self.opponent.act(self._env.views()[theirs])
        self._now = self._env.step(actions)

    def _try_plays(self, learner: TwoNetworks, rows: Array, views: Array) -> Samples:
        """Play out every legal rank."""
        at, ranks = legal_plays(views)
        slots = np.arange(len(at)) - np.searchsorted(at, at)  # A position has up to four ranks.
        inputs = np.zeros((len(rows), 4, PLAY_SIZE), np.float32)
        worths, tried = np.zeros((2, len(rows), 1, 4), np.float32)
        inputs[at, slots], tried[at, 0, slots] = play_inputs(views, at, ranks), 1
        branches, first = self._env.take(rows[at]), PLAY_RANK + ranks
        worths[at, 0, slots] = self._worths(learner, branches, rows[at], views.take(at), first)
        return Samples(inputs, worths, tried)

    def _try_discards(
        self, learner: TwoNetworks, rows: Array, views: Array, values: Array
    ) -> Samples:
        """Play out the best discard, and some others that are drawn by their values."""
        settings, values = self._settings, values[:, :PLAY_RANK]
        noisy = values + settings.explore_discards * self._rng.gumbel(size=values.shape)
        noisy[np.arange(len(rows)), values.argmax(axis=1)] = np.inf
        tries = np.argsort(-noisy, axis=1)[:, : settings.tries]
        worths, tried = np.zeros((2, len(rows), 2, settings.tries), np.float32)
        # With no play a deal is cheap, so each discard meets several starters.
        at = np.arange(len(rows)).repeat(settings.tries * settings.starters)
        cuts = np.arange(len(at)) % settings.starters
        branches = self._env.take(rows[at], cuts=cuts, episode="discard", reward="points")
        first = tries.repeat(settings.starters)
        shows = self._worths(learner, branches, rows[at], views.take(at), first)
        shows = shows.reshape(*tries.shape, -1)
        worths[:, SHOW], tried[:, SHOW] = shows.mean(axis=2), 1
        # What the play adds varies less from hand to hand, so fewer deals are played in full.
        if len(some := np.flatnonzero(self._rng.random(len(rows)) < settings.played_share)):
            at = some.repeat(settings.tries)
            branches, first = self._env.take(rows[at]), tries[some].ravel()
            whole = self._worths(learner, branches, rows[at], views.take(at), first)
            worths[some, PLAY] = whole.reshape(len(some), -1) - shows[some, :, 0]
            tried[some, PLAY] = 1
        inputs = np.take_along_axis(discard_inputs(views), tries[..., None], axis=1)
        return Samples(inputs, worths, tried)

    def _worths(
        self,
        learner: TwoNetworks,
        branches: TwoSeatVectorEnv,
        rows: Array,
        views: Array,
        first: Array,
    ) -> Array:
        players = learner, self.opponent or learner
        ends = rollout(branches, players, first, threads=cores())
        return self._worth(ends, self._now.seat[rows], views)


@allocating_kernel
def worths_of(board: Board, points_weight: float, ends: Ends, seats: Array, views: Array) -> Array:
    """Return what the end of each deal is worth to the seat that had the view, float32[n].

    That is its chance to win and a little for each net point, over what a point is worth there.
    """
    worths = np.empty(len(views), np.float32)
    for i, view in enumerate(views):
        mine, theirs = ends.scores[i, seats[i]], ends.scores[i, 1 - seats[i]]
        stinkhole, dealer = side(view)
        chance = board.before_deal[stinkhole, 1 - dealer, view.target - mine, view.target - theirs]
        net = mine - view.my_score - (theirs - view.opp_score)
        needs = view.target - view.my_score, view.target - view.opp_score
        stake = board.stakes[stinkhole, dealer, needs[0], needs[1]]
        worths[i] = (chance + points_weight * net) / (stake + points_weight + _LEAST_STAKE)
    return worths
