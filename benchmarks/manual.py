"""The manual's tables of figures. A benchmark prints its own, and with --write it replaces them."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crib_agents.support.files import write_whole

if TYPE_CHECKING:  # It loads numba, whose memory would count in that of each command timed.
    from crib_agents import Result

DOCS = Path(__file__).resolve().parents[1] / "docs"
END = "<!-- end of table -->"

Row = Sequence[str]


class Table(NamedTuple):
    """A table on a page of the manual, between `<!-- table: NAME -->` and the next `END`."""

    page: str
    name: str
    headers: Row

    def publish(self, rows: Iterable[Row], write: bool) -> None:
        """Print each row as it comes. With `write`, put the table in the page once it is whole."""
        if write:
            self._around()  # A missing mark is found before the rows are measured.
        lines = [_line(self.headers), "|---" * len(self.headers) + "|"]
        print("", *lines, sep="\n", flush=True)
        for row in rows:
            if len(row) != len(self.headers):
                raise ValueError(f"The row {row} does not fit the headers {self.headers}.")
            lines.append(_line(row))
            print(lines[-1], flush=True)
        if write:
            before, after = self._around()
            write_whole(DOCS / self.page, "\n".join([before, "", *lines, "", after]))

    def _around(self) -> tuple[str, str]:
        """Return the page's text up to and with the first mark, and from the second mark on."""
        text, start = (DOCS / self.page).read_text(encoding="utf-8"), f"<!-- table: {self.name} -->"
        before, _, rest = text.partition(start)
        table, end, after = rest.partition(END)
        if text.count(start) != 1 or not end or "<!--" in table:
            sys.exit(f"{self.page} must have {start} once, and then {END}.")
        return before + start, end + after


def _line(cells: Row) -> str:
    return f"| {' | '.join(cells)} |"


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Read the command line, with a flag --write that only the standard run may have."""
    parser.add_argument("--write", action="store_true", help="put the tables in the manual")
    asked = parser.parse_args()
    if asked.write and len(sys.argv) > 2:
        parser.error("--write takes no other argument, since the manual shows the standard run")
    return asked


def percent(rate: float, interval: Sequence[float], places: int = 2) -> str:
    """Return a rate with its interval, such as "53.14% (52.74–53.55)"."""
    low, high = (f"{100 * end:.{places}f}" for end in interval)
    return f"{rate:.{places}%} ({low}–{high})"


def wins(match: "Result", places: int = 2) -> str:
    return percent(match.win_rate, match.intervals["win_rate"], places)


def signed(number: float, places: int) -> str:
    """Return a number with its sign, such as "+0.2" or "−0.1". Zero has none."""
    digits = f"{abs(number):.{places}f}"
    return digits if float(digits) == 0 else ("+" if number > 0 else "−") + digits
