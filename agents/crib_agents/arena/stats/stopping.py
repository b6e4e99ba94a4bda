"""Rules that end a match as soon as it has told what was asked."""

import logging
from dataclasses import dataclass
from math import inf, log
from numbers import Real
from typing import Any

import numpy as np

from crib_agents.arena.play import Block
from crib_agents.arena.stats.intervals import Tally
from crib_agents.arena.stats.ratings import expected_win_rate
from crib_env.engine.rows import Array
from crib_env.errors import InputError

Bounds = tuple[float, float]

ERROR = 0.05  # The chance of each kind of wrong verdict.
_BOUND = log((1 - ERROR) / ERROR)
_BETWEEN_BOUND = log(1000)  # So strict that this third way to stop adds at most 0.1% of errors.
_LIKE_ELO = 20  # Nobody tests between two win rates that are both under so many percent.
_MOST_ELO = 2000

# The variance starts as that of a few unpaired games, so that a quiet start decides nothing.
_PRIOR_PAIRS, _PRIOR_VARIANCE = 4, 0.125
_LEAST_GAMES = 200  # For an interval to be trusted to stop a match.
_MOST_FOR_SPRT, _NO_LIMIT = 1_000_000, 10**12


@dataclass
class SequentialTest:
    """Wald's test of a win rate of `high` against one of `low`, in its normal form, on pairs."""

    low: float
    high: float
    verdict: str = "undecided"  # Or "low" or "high".
    between: bool = False  # It stopped undecided, because the rate is neither.
    pairs: int = 0
    log_ratio: float = 0.0
    _sum: float = 0.0
    _squares: float = 0.0

    @classmethod
    def parse(cls, low: float, high: float) -> "SequentialTest":
        """Make a test between two win rates, given as percentages or as fractions."""
        scale = 1 if high < 1 else 100
        if not 0 < low < high < scale:
            raise InputError(
                "--sprt takes two win rates in percent, the lower first, like 50 52; "
                f"not {low:g} {high:g}. For bounds in Elo, use --sprt-elo."
            )
        if scale == 100 and high <= _LIKE_ELO:
            logging.getLogger("crib_env").warning(
                f"--sprt {low:g} {high:g} tests win rates of {low:g}% and {high:g}%. "
                f"If you meant Elo, use --sprt-elo {low:g} {high:g}."
            )
        return cls(low / scale, high / scale)

    @classmethod
    def from_elo(cls, low: float, high: float) -> "SequentialTest":
        rates = expected_win_rate(low), expected_win_rate(high)
        if not (-_MOST_ELO <= low < high <= _MOST_ELO and rates[0] < rates[1]):
            raise InputError(
                f"--sprt-elo takes two leads in Elo within ±{_MOST_ELO}, the lower first, "
                f"like 0 10; not {low:g} {high:g}."
            )
        return cls(*rates)

    def add(self, samples: Array) -> bool:
        """Add each pair's win rate, float64[n], in turn. Return whether the test has stopped."""
        pairs = self.pairs + np.arange(1, len(samples) + 1)
        sums, squares = self._sum + samples.cumsum(), self._squares + (samples**2).cumsum()
        spread = squares - sums**2 / pairs + _PRIOR_PAIRS * _PRIOR_VARIANCE
        variances = spread / (pairs - 1 + _PRIOR_PAIRS)

        def log_ratio(rate: float, other: float) -> Array:
            return np.asarray((rate - other) * (sums - pairs * (rate + other) / 2) / variances)

        ratios, middle = log_ratio(self.high, self.low), (self.low + self.high) / 2
        decided = np.abs(ratios) >= _BOUND
        # Players who split every pair keep the ratio at 0 for ever.
        neither = np.minimum(log_ratio(middle, self.low), log_ratio(middle, self.high))
        stops = decided | (neither >= _BETWEEN_BOUND)
        at = int(stops.argmax()) if stops.any() else -1
        self.pairs, self.log_ratio = int(pairs[at]), float(ratios[at])
        self._sum, self._squares = sums[at], squares[at]
        if decided[at]:
            self.verdict = "high" if self.log_ratio > 0 else "low"
        self.between = bool(stops[at] and not decided[at])
        return bool(stops[at])

    def stronger(self) -> str | None:
        """Return the side that the verdict favours, if it is of a kind that favours one."""
        lean = round(self.low + self.high - 1, 9)
        sides = {"high": "a" if lean >= 0 else None, "low": "b" if lean <= 0 else None}
        return sides.get(self.verdict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "low": self.low,
            "high": self.high,
            "verdict": self.verdict,
            "between": self.between,
            "stronger": self.stronger(),
            "games": 2 * self.pairs,
            "log_likelihood_ratio": self.log_ratio,
        }


class Stopping:
    """What ends a match: a sequential test, a precision in percentage points, or neither."""

    def __init__(
        self, sprt: Bounds | None, sprt_elo: Bounds | None, precision: float | None
    ) -> None:
        if sum(rule is not None for rule in (sprt, sprt_elo, precision)) > 1:
            raise InputError("Give only one of --sprt, --sprt-elo and --precision.")
        if precision is not None and not (isinstance(precision, Real) and 0 < precision < inf):
            raise InputError(f"--precision takes a number of points above 0, not {precision!r}.")
        self.precision, self.test = precision, None
        if sprt is not None:
            self.test = SequentialTest.parse(*_two_numbers("sprt", sprt))
        if sprt_elo is not None:
            self.test = SequentialTest.from_elo(*_two_numbers("sprt_elo", sprt_elo))

    def most_games(self) -> int | None:
        """Return the limit on games where the user gave none, or None if the match has no rule."""
        return _MOST_FOR_SPRT if self.test else _NO_LIMIT if self.precision else None

    def add(self, block: Block, tally: Tally) -> bool:
        """Add `block` to `tally`. Returns whether the match may end."""
        samples = block.wins() / 2
        if self.test and block.luck is not None:
            # By weights from earlier blocks alone, or the test would not keep its error rates.
            samples = samples - block.luck @ tally.controls.weights(block.luck.shape[1])
        tally.add(block)
        if self.test:
            return self.test.add(samples)
        return self.precision is not None and tally.games >= _LEAST_GAMES and self._reached(tally)

    def figures(self, tally: Tally) -> dict[str, Any]:
        """Return the `sprt` or the `precision` field of a `Result`."""
        if self.precision is not None:
            return {"precision": {"asked": self.precision / 100, "reached": self._reached(tally)}}
        return {"sprt": self.test and self.test.to_dict()}

    def _reached(self, tally: Tally) -> bool:
        rate = tally.adjusted() or tally.rate("win_rate")
        return 100 * rate.plus_minus <= (self.precision or 0)


def _two_numbers(name: str, bounds: Bounds) -> Bounds:
    try:
        low, high = np.asarray(bounds, float).tolist()
        return float(low), float(high)
    except (TypeError, ValueError):
        raise InputError(f"{name} takes two numbers, (low, high), not {bounds!r}.") from None
