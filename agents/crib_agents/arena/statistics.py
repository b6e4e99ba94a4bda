"""Statistics are pure functions of counts. The sample is a pair of games, never one game."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crib_agents.arena.block import Block
from crib_env.engine.rows import TOTALS_SHAPE, Array
from crib_env.rules import FULL_BOARD, Rules

Z = 1.96

# A game's outcome for player A runs from 0, double skunked, to 5, a double skunk.
_OUTCOMES = np.arange(6)
RATES = {
    "win_rate": _OUTCOMES >= 3,
    "skunk_rate": _OUTCOMES >= 4,
    "double_skunk_rate": _OUTCOMES == 5,
    "loss_rate": _OUTCOMES <= 2,
    "skunked_rate": _OUTCOMES <= 1,
    "double_skunked_rate": _OUTCOMES == 0,
}


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float


def mean_and_error(values: Array, counts: Array) -> tuple[float, float]:
    """The mean of a sample with these counts of these values, and 1.96 standard errors."""
    size = counts.sum()
    mean = float((values * counts).sum() / size)
    variance = float(((values - mean) ** 2 * counts).sum() / (size - 1))
    return mean, Z * float(np.sqrt(variance / size))


def rate(shares: Array, counts: Array, games_each: int) -> Estimate:
    """A rate, from samples of `games_each` games in which it had these `shares`.

    The interval adds two hits and two misses (Agresti and Coull, 1998), so that a rate
    that was never or always seen is not reported as certain.
    """
    made_up = [2 / games_each] * 2
    middle, error = mean_and_error(np.append(shares, [0, 1]), np.append(counts, made_up))
    value = mean_and_error(shares, counts)[0]
    return Estimate(value, max(middle - error, 0.0), min(middle + error, 1.0))


def _zeros(*shape: int) -> Array:
    return np.zeros(shape, np.int64)


@dataclass
class Tally:
    """All that a match keeps, so its memory does not grow with its games."""

    rules: Rules
    # Pairs, by A's outcome when A dealt first, then when B did.
    outcomes: Array = field(default_factory=lambda: _zeros(6, 6))
    # Pairs, by the sum of A's two margins, from -242.
    margins: Array = field(default_factory=lambda: _zeros(4 * FULL_BOARD + 1))
    # Games, by A's margin, from -121.
    game_margins: Array = field(default_factory=lambda: _zeros(2 * FULL_BOARD + 1))
    points: Array = field(default_factory=lambda: _zeros(*TOTALS_SHAPE))  # As in a `Block`.
    # Of the pairs' luck-adjusted win rates: how many, their sum, and the sum of their squares.
    moments: Array = field(default_factory=lambda: np.zeros(3))

    def add(self, block: Block) -> None:
        margins = block.scores[..., 0] - block.scores[..., 1]
        skunks = sum(block.scores.min(axis=2) < line for line in self.rules.skunk_lines)
        outcomes = np.where(margins > 0, 3 + skunks, 2 - skunks)
        np.add.at(self.outcomes, (outcomes[:, 0], outcomes[:, 1]), 1)
        np.add.at(self.margins, margins.sum(axis=1) + 2 * FULL_BOARD, 1)
        np.add.at(self.game_margins, margins.ravel() + FULL_BOARD, 1)
        self.points += block.points
        if block.luck is not None:
            self.moments += (block.samples()[:, None] ** [0, 1, 2]).sum(axis=0)

    @property
    def games(self) -> int:
        return 2 * int(self.outcomes.sum())

    def rate(self, name: str, first_dealer: int | None = None) -> Estimate:
        """One of `RATES`, over all games or over those in which one seat dealt first."""
        if first_dealer is None:
            return rate(_pair_shares(name), self.outcomes, 2)
        return rate(RATES[name], self.outcomes.sum(axis=1 - first_dealer), 1)

    def plus_minus(self) -> float:
        """1.96 standard errors of the win rate."""
        return mean_and_error(_pair_shares("win_rate"), self.outcomes)[1]

    def adjusted(self) -> tuple[float, float] | None:
        """The luck-adjusted win rate and 1.96 standard errors, if luck was measured."""
        pairs, total, squares = self.moments.tolist()
        if not pairs:
            return None
        # One made-up game goes the other way, so players who have not yet differed are not certain.
        variance = (squares - total**2 / pairs + 0.25) / (pairs - 1)
        return min(max(total / pairs, 0.0), 1.0), Z * (variance / pairs) ** 0.5

    def margin(self) -> Estimate:
        mean, error = mean_and_error(np.arange(len(self.margins)) / 2 - FULL_BOARD, self.margins)
        return Estimate(mean, mean - error, mean + error)


def _pair_shares(name: str) -> Array:
    """float64[6, 6]: the share of a pair's two games that count towards a rate."""
    return np.asarray(np.add.outer(RATES[name] / 2, RATES[name] / 2))
