"""Elo ratings from a Bradley-Terry fit."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from crib_agents.arena.stats.intervals import Estimate, Z
from crib_env.engine.rows import Array

ELO = 400 / np.log(10)  # For each unit of log odds.


class Ratings(NamedTuple):
    elo: Array  # float64[players]; 0 for the anchor
    covariance: Array  # float64[players, players]

    def gap(self, a: int, b: int) -> Estimate:
        """Return how far `a` is above `b`."""
        variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        gap, error = float(self.elo[a] - self.elo[b]), Z * float(np.sqrt(variance))
        return Estimate(gap, gap - error, gap + error)


def expected_win_rate(elo: float) -> float:
    """Return the win rate of a player who is this many Elo above its opponent."""
    return float(expit(elo / ELO))


def fit_ratings(wins: Mapping[tuple[int, int], Array], players: int, anchor: int) -> Ratings:
    """Fit a rating to each player, with the `anchor` at 0.

    `wins[a, b]`, float[pairs], is how many games of each pair `a` won against `b`. The luck may
    have been taken out of them.

    Every match is on the same deals, so the sample is a deal number across all matches, and the
    intervals are sandwich estimates. Each match is given one made-up drawn game, which keeps the
    rating of a player who never lost finite.
    """
    won = np.array(list(wins.values()))
    games = 2 * won.shape[1] + 1
    sides = np.eye(players)[[a for a, _ in wins]] - np.eye(players)[[b for _, b in wins]]
    sides = np.delete(sides, anchor, axis=1)
    rates = (won.sum(axis=1).clip(0, games - 1) + 0.5) / games
    strengths = np.zeros(players - 1)
    for _ in range(100):  # Newton's method.
        chances = expit(sides @ strengths)
        inverse = np.linalg.inv(sides.T * (games * chances * (1 - chances)) @ sides)
        step = inverse @ sides.T @ (games * (rates - chances))
        strengths += np.clip(step, -1, 1)
        if np.abs(step).max() < 1e-10:
            break
    pulls = sum(np.outer(side, row - row.mean()) for side, row in zip(sides, won, strict=True))
    scatter = np.dot(pulls, np.transpose(pulls)) + sides.T @ sides / 2
    to_elo = ELO * np.delete(np.eye(players), anchor, axis=1)
    return Ratings(to_elo @ strengths, to_elo @ inverse @ scatter @ inverse @ to_elo.T)
