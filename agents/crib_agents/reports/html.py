"""A self-contained HTML page. Whatever it is given is escaped, so users' text stays text."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from crib_agents.support.display import Table, tag
from crib_agents.support.files import write_whole
from crib_agents.support.outputs import Kind

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2127; background: #fff; max-width: 54rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem } h2 { font-size: 1.2rem; margin: 2.2rem 0 .3rem }
div { overflow-x: auto; margin: 1rem 0 } figure { margin: 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
td, th { padding: .3rem .6rem; text-align: right; border-bottom: 1px solid #dde1e6 }
td + td { white-space: nowrap } tr > :first-child { text-align: left }
figcaption { color: #505a66; font-size: .9rem } a { color: #0b6aa8 }
@media (max-width: 36rem) { td, th { padding: .3rem .25rem; font-size: .8rem }
                            td:first-child { min-width: 6rem; overflow-wrap: anywhere } }
pre { white-space: pre-wrap; background: #f3f5f7; padding: .8rem; font-size: .85rem }
"""
_HEAD = (
    '<!doctype html>\n<html lang="en"><meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    return start.startswith(_HEAD.encode()) and b"</title><style>\nbody { font: 16px" in start


REPORT = Kind("a report", _is_report)


class Page:
    def __init__(self, title: str) -> None:
        self._parts = [
            _HEAD,
            f"{tag('title', title)}<style>{_STYLE}</style>{tag('h1', title)}",
        ]

    def add(self, name: str, text: str) -> None:
        self._parts.append(tag(name, text))

    def table(self, table: Table) -> None:
        self._parts.append(f"<div>{table.html()}</div>")

    def show(self, parts: Iterable[str | Table]) -> None:
        for part in parts:
            if isinstance(part, str):
                self.add("p", part.strip())
            else:
                self.table(part)

    def plot(self, title: str, caption: str, svg: str) -> None:
        source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        file = escape(title.lower().replace(" ", "-"))
        # It shrinks only as far as its text can be read, and then it scrolls.
        points = float(ElementTree.fromstring(svg).attrib["width"].removesuffix("pt"))
        size = f"width: clamp({points:.0f}px, 100%, {1.9 * points:.0f}px)"
        self._parts.append(
            f'{tag("h2", title)}<figure><div><img alt="{escape(caption)}" style="{size}" '
            f'src="{source}"></div><figcaption>'
            f'{escape(caption)} <a download="{file}.svg" href="{source}">Save as SVG</a>'
            "</figcaption></figure>"
        )

    def save(self, path: Path) -> None:
        write_whole(path, "\n".join([*self._parts, "</html>\n"]))
