"""How a result shows itself: as text at a prompt, and as HTML in a notebook."""

from abc import ABC, abstractmethod
from typing import NamedTuple


class Table(NamedTuple):
    """A table whose first column is labels, and whose others are figures."""

    headers: list[str]
    rows: list[list[str]]

    def text(self) -> str:
        lines = [self.headers, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([label.ljust(first), *map(str.rjust, cells, widths)])
            for label, *cells in lines
        )


class Displayed(ABC):
    """A result that shows itself by its `summary`. A dataclass that is one needs `repr=False`."""

    @abstractmethod
    def summary(self) -> list[str | Table]:
        """Return the sentences and tables that show the result, in order."""

    def __repr__(self) -> str:
        parts = self.summary()
        return "\n".join(each if isinstance(each, str) else f"\n{each.text()}" for each in parts)

    def _repr_html_(self) -> str:
        return render("support/summary.html", parts=self.summary())


def render(template: str, **values: object) -> str:
    """Fill in an HTML template of this package. Values are escaped, so users' text stays text."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Few commands need it.

    templates = Environment(
        loader=PackageLoader("crib_agents", ""), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template(template).render(values)
