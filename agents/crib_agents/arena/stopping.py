"""Rules that end a match as soon as it has told what was asked."""

from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from crib_agents.arena.statistics import Tally
from crib_env.engine.rows import Array
from crib_env.errors import InputError

ERROR = 0.05  # Of each kind.
_BOUND = log((1 - ERROR) / ERROR)

# The variance starts as that of a few unpaired games, so that a quiet start decides nothing.
_PRIOR_PAIRS, _PRIOR_VARIANCE = 4, 0.125
_LEAST_GAMES = 200  # For an interval to be trusted to stop a match.


@dataclass
class SequentialTest:
    """Wald's test of a win rate of `high` against one of `low`, in its normal form, on pairs."""

    low: float
    high: float
    verdict: str = "undecided"  # Or "low" or "high".
    pairs: int = 0
    log_ratio: float = 0.0
    _sum: float = 0.0
    _squares: float = 0.0

    @classmethod
    def parse(cls, low: float, high: float) -> "SequentialTest":
        """From percentages, or from fractions."""
        scale = 1 if high < 1 else 100
        if not 0 < low < high < scale:
            raise InputError(
                "--sprt takes two win rates in percent, the lower first, like 50 52; "
                f"not {low:g} {high:g}. One point of win rate is about 7 Elo."
            )
        return cls(low / scale, high / scale)

    def add(self, samples: Array) -> bool:
        """Look at each pair's win rate, float64[n], in turn. Returns whether it has decided."""
        pairs = self.pairs + np.arange(1, len(samples) + 1)
        sums, squares = self._sum + samples.cumsum(), self._squares + (samples**2).cumsum()
        spread = squares - sums**2 / pairs + _PRIOR_PAIRS * _PRIOR_VARIANCE
        lead = sums - pairs * (self.low + self.high) / 2
        ratios = (self.high - self.low) * lead * (pairs - 1 + _PRIOR_PAIRS) / spread
        past = np.abs(ratios) >= _BOUND
        at = int(past.argmax()) if past.any() else -1
        self.pairs, self.log_ratio = int(pairs[at]), float(ratios[at])
        self._sum, self._squares = sums[at], squares[at]
        if past.any():
            self.verdict = "high" if self.log_ratio > 0 else "low"
        return bool(past.any())

    def stronger(self) -> str | None:
        """The side, if the verdict is of a kind that names one."""
        lean = round(self.low + self.high - 1, 9)
        sides = {"high": "a" if lean >= 0 else None, "low": "b" if lean <= 0 else None}
        return sides.get(self.verdict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "low": self.low,
            "high": self.high,
            "verdict": self.verdict,
            "stronger": self.stronger(),
            "games": 2 * self.pairs,
            "log_likelihood_ratio": self.log_ratio,
        }

    def tell(self, a: str, b: str) -> str:
        low, high, games = f"{100 * self.low:g}%", f"{100 * self.high:g}%", f"{2 * self.pairs:,}"
        if self.verdict == "undecided":
            return f"The test cannot tell, in {games} games, whether {a} wins {low} or {high}."
        found = f"{high}, not {low}" if self.verdict == "high" else f"{low}, not {high}"
        side = self.stronger()
        first = f"{a if side == 'a' else b} is stronger. " if side else ""
        return (
            f"{first}After {games} games the test finds that {a} wins {found}. "
            "For a rate between the two, either verdict can come.\nWith the rest of its last block:"
        )


def is_precise(tally: Tally, points: float) -> bool:
    """Whether the plain or the adjusted win rate is known to ± this many percentage points."""
    if tally.games < _LEAST_GAMES:
        return False
    plain, adjusted = tally.rate("win_rate"), tally.adjusted()
    error = max((plain.high - plain.low) / 2, tally.plus_minus())
    return min(error, adjusted[1] if adjusted else error) <= points / 100
