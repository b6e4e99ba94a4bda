"""Statistics are pure functions of counts. The sample is a pair of games, never one game."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from crib_agents.arena.play import Block
from crib_agents.arena.stats.control_variates import ControlVariates
from crib_env.engine.rows import TOTALS_SHAPE, Array
from crib_env.rules import FULL_BOARD, MATCH_SCORING, Rules

Z = 1.96
_MADE_UP_MARGIN = 2  # Points, in one more pair: like players may go many without differing.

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

    @property
    def plus_minus(self) -> float:
        """Half the interval's width."""
        return (self.high - self.low) / 2

    def within(self, least: float, most: float) -> "Estimate":
        return Estimate(*(float(min(max(part, least), most)) for part in self))


def mean_and_variance(values: Array, counts: Array) -> tuple[float, float]:
    """Return the mean of a sample with these counts of these values, and that mean's variance."""
    size = counts.sum()
    mean = float((values * counts).sum() / size)
    return mean, float(((values - mean) ** 2 * counts).sum() / (size - 1) / size)


def t_interval(values: Array, counts: Array, made_up: float) -> Estimate:
    """Return a mean with Student's interval.

    `made_up` is added to the sum of squared deviations, so that a sample that has not yet varied
    is not reported as certain.
    """
    (mean, variance), size = mean_and_variance(values, counts), int(counts.sum())
    error = float(stdtrit(size - 1, 0.975)) * (variance + made_up / (size - 1) / size) ** 0.5
    return Estimate(mean, mean - error, mean + error)


def rate(shares: Array, counts: Array, games_each: int) -> Estimate:
    """Estimate a rate from samples of `games_each` games, in which it had these `shares`.

    The interval adds two hits and two misses (Agresti and Coull, 1998), so that a rate
    that was never or always seen is not reported as certain.
    """
    made_up = [2 / games_each] * 2
    middle, variance = mean_and_variance(np.append(shares, [0, 1]), np.append(counts, made_up))
    value, error = mean_and_variance(shares, counts)[0], Z * variance**0.5
    return Estimate(value, middle - error, middle + error).within(0, 1)


def pair_margins(block: Block) -> Array:
    """Return A's score less B's, as the mean of each pair's two games, float64[pairs]."""
    return np.asarray((block.scores[..., 0] - block.scores[..., 1]).mean(axis=1))


def mean_margin(margins: Array) -> Estimate:
    """Estimate the mean of margins, or of differences between two players', float64[pairs]."""
    return t_interval(*np.unique(margins, return_counts=True), _MADE_UP_MARGIN**2)


def _outcomes(block: Block, rules: Rules) -> Array:
    """Return each game's outcome for A, int64[pairs, 2]."""
    skunks = sum(block.scores.min(axis=2) < line for line in rules.skunk_lines)
    return np.where(block.scores[..., 0] > block.scores[..., 1], 3 + skunks, 2 - skunks)


def _net_worth(rules: Rules) -> Array:
    """Return A's match points less B's for each outcome, int64[6]."""
    assert rules.scoring
    worth = np.array(MATCH_SCORING[rules.scoring])
    return np.concatenate([-worth[::-1], worth])


def pair_match_points(block: Block, rules: Rules) -> Array:
    """Return A's match points less B's, as the mean of each pair's two games, float64[pairs]."""
    return np.asarray(_net_worth(rules)[_outcomes(block, rules)].mean(axis=1))


def mean_match_points(values: Array, counts: Array, rules: Rules) -> Estimate:
    """Estimate the mean net match points, from counts of pairs.

    The interval adds two made-up pairs, in each of which one plain game went the other way.
    """
    return t_interval(values, counts, 2 * rules.match_points(rules.target - 1) ** 2)


def without_luck(plain: Estimate, controls: ControlVariates) -> Estimate:
    """Return `plain` moved and narrowed by the control variates, or as it is if they don't help."""
    mean, share = controls.fit()
    if share >= 1:
        return plain
    return Estimate(*(mean + share**0.5 * (part - plain.value) for part in plain))


def _zeros(*shape: int) -> Array:
    return np.zeros(shape, np.int64)


@dataclass
class Tally:
    """The counts that are all a match keeps, so that its memory does not grow with its games."""

    rules: Rules
    # Pairs, by A's outcome when A dealt first, then when B did.
    outcomes: Array = field(default_factory=lambda: _zeros(6, 6))
    # Pairs, by the sum of A's two margins, from -242.
    margins: Array = field(default_factory=lambda: _zeros(4 * FULL_BOARD + 1))
    # Games, by the seat that dealt first, then by A's margin, from -121.
    margins_by_dealer: Array = field(default_factory=lambda: _zeros(2, 2 * FULL_BOARD + 1))
    # The games' totals, summed.
    points: Array = field(default_factory=lambda: _zeros(*TOTALS_SHAPE))
    controls: ControlVariates = field(default_factory=ControlVariates)

    def add(self, block: Block) -> None:
        margins = block.scores[..., 0] - block.scores[..., 1]
        outcomes = _outcomes(block, self.rules)
        np.add.at(self.outcomes, (outcomes[:, 0], outcomes[:, 1]), 1)
        np.add.at(self.margins, margins.sum(axis=1) + 2 * FULL_BOARD, 1)
        np.add.at(self.margins_by_dealer, (np.arange(2), margins + FULL_BOARD), 1)
        self.points += block.points.sum(axis=0, dtype=np.int64)
        if block.luck is not None:
            self.controls.add(block.wins() / 2, block.luck)

    @property
    def games(self) -> int:
        return 2 * int(self.outcomes.sum())

    @property
    def game_margins(self) -> Array:
        """The number of games at each margin for A, from -121, as int64[243]."""
        return np.asarray(self.margins_by_dealer.sum(axis=0))

    def rate(self, name: str, first_dealer: int | None = None) -> Estimate:
        """Estimate one of `RATES`, over all games or those in which one seat dealt first."""
        if first_dealer is None:
            return rate(_pair_shares(name), self.outcomes, 2)
        return rate(RATES[name], self.outcomes.sum(axis=1 - first_dealer), 1)

    def adjusted(self) -> Estimate | None:
        """Return the win rate with the luck taken out, if luck was measured."""
        if not self.controls.size:
            return None
        return without_luck(self.rate("win_rate"), self.controls).within(0, 1)

    def net_match_points(self) -> Estimate | None:
        """Estimate A's match points less B's, a game, if the rules have a scoring."""
        if not self.rules.scoring:
            return None
        worth = _net_worth(self.rules)
        mean = mean_match_points(np.add.outer(worth, worth) / 2, self.outcomes, self.rules)
        return mean.within(worth[0], worth[-1])

    def margin(self, first_dealer: int | None = None) -> Estimate:
        """Estimate A's mean margin, over all games or those in which one seat dealt first."""
        counts = self.margins if first_dealer is None else self.margins_by_dealer[first_dealer]
        values, target = np.linspace(-FULL_BOARD, FULL_BOARD, len(counts)), self.rules.target
        return t_interval(values, counts, _MADE_UP_MARGIN**2).within(-target, target)


def _pair_shares(name: str) -> Array:
    """Return the share of a pair's two games that count towards a rate, float64[6, 6]."""
    return np.asarray(np.add.outer(RATES[name] / 2, RATES[name] / 2))
