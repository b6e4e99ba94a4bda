"""How a result shows itself: as text at a prompt, and as HTML in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    """The first column is labels, and the others are figures."""

    headers: list[str]
    rows: list[list[str]]

    def text(self) -> str:
        lines = [self.headers, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([label.ljust(first), *map(str.rjust, cells, widths)])
            for label, *cells in lines
        )

    def html(self) -> str:
        rows = [_row("th", self.headers), *(_row("td", row) for row in self.rows)]
        return f"<table>{''.join(rows)}</table>"


class Displayed(ABC):
    """A subclass that is a dataclass needs `repr=False`."""

    @abstractmethod
    def summary(self) -> list[str | Table]:
        """Sentences and tables, in order."""

    def __repr__(self) -> str:
        parts = self.summary()
        return "\n".join(each if isinstance(each, str) else f"\n{each.text()}" for each in parts)

    def _repr_html_(self) -> str:
        parts = self.summary()
        return "".join(tag("p", each) if isinstance(each, str) else each.html() for each in parts)


def tag(name: str, text: str) -> str:
    """An HTML element in which users' text stays text."""
    return f"<{name}>{escape(text)}</{name}>"


def _row(name: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(tag(name, cell) for cell in cells)}</tr>"
