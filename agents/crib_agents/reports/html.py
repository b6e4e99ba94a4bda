"""A self-contained HTML page. Whatever it is given is escaped, so users' text stays text."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from crib_agents.support.display import Table, render
from crib_agents.support.files import write_whole
from crib_agents.support.outputs import Kind

_HEAD = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    return start.startswith(_HEAD.encode()) and b"</title><style>\nbody { font: 16px" in start


REPORT = Kind("a report", _is_report)


class Plot(NamedTuple):
    title: str
    caption: str
    source: str  # The picture itself, as a data URL.
    width: float  # In points.


class Page:
    """A report that is built from top to bottom. `page.html` lays it out."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._parts: list[tuple[str, str | Table | Plot]] = []

    def add(self, tag: Literal["h2", "p", "pre"], text: str) -> None:
        self._parts.append((tag, text))

    def table(self, table: Table) -> None:
        self._parts.append(("table", table))

    def show(self, parts: Iterable[str | Table]) -> None:
        for part in parts:
            if isinstance(part, str):
                self.add("p", part.strip())
            else:
                self.table(part)

    def plot(self, title: str, caption: str, svg: str) -> None:
        source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        width = float(ElementTree.fromstring(svg).attrib["width"].removesuffix("pt"))
        self._parts.append(("plot", Plot(title, caption, source, width)))

    def save(self, path: Path) -> None:
        write_whole(path, render("reports/page.html", title=self._title, parts=self._parts))
