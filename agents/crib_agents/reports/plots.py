"""The reports' plots. Each is the text of an SVG file."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from crib_agents.arena.result import PointsPerDeal
from crib_agents.arena.statistics import Estimate
from crib_env.rules import FULL_BOARD, Rules

Arguments = ParamSpec("Arguments")

BLUE, ORANGE, GREY = "#0b6aa8", "#d0621b", "#777777"
_STYLE: Any = {
    "text.parse_math": False,  # Names are users' text.
    "svg.fonttype": "none",
    "svg.hashsalt": "crib-env",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}


def svg_plot(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def plot(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The viewer's fonts draw the text.
            draw(*args, **kwargs).savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()

    return plot


def _short(name: str, most: int = 32) -> str:
    """Long names mostly differ at the end."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= most else f"…{name[1 - most :]}"


@svg_plot
def intervals(estimates: Mapping[str, Estimate], label: str, level: float) -> Figure:
    """A row for each name, and a line at `level`."""
    figure = Figure((7.5, 1 + 0.35 * len(estimates)))
    axes, rows = figure.subplots(), np.arange(len(estimates))
    values, lows, highs = np.array(list(estimates.values())).T
    axes.axvline(level, color=GREY, linestyle=":")
    axes.hlines(rows, lows, highs, color=BLUE)
    axes.plot(values, rows, "o", color=BLUE, markersize=4)
    axes.set_yticks(rows, [_short(name, 48) for name in estimates])
    axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(color="#eeeeee")
    return figure


@svg_plot
def heat_map(names: Sequence[str], cells: Mapping[tuple[str, str], Sequence[float]]) -> Figure:
    figure = Figure((max(7.5, 3 + 0.6 * len(names)), 1.8 + 0.5 * len(names)))
    axes = figure.subplots()
    wins = np.array([[cells.get((a, b), [np.nan])[0] for b in names] for a in names])
    axes.pcolormesh(wins, cmap="RdBu", vmin=0, vmax=1, edgecolors="white")
    for (a, b), (won, skunked) in cells.items():
        place = names.index(b) + 0.5, names.index(a) + 0.5
        ink = "white" if abs(won - 0.5) > 0.3 else "black"
        axes.text(*place, f"{won:.1%}\n({skunked:.1%})", ha="center", va="center", color=ink)
    middles, labels = np.arange(len(names)) + 0.5, list(map(_short, names))
    axes.set_xticks(middles, labels, rotation=30, ha="right")
    axes.set_yticks(middles, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


@svg_plot
def margins(counts: Mapping[str, Sequence[int]], rules: Rules) -> Figure:
    """`counts` has each player's games by their margin, from -121."""
    figure = Figure((7.5, 1 + 1.2 * len(counts)))
    rows = figure.subplots(len(counts), sharex=True, squeeze=False)[:, 0]
    for axes, (name, games) in zip(rows, counts.items(), strict=True):
        shares, target = np.array(games) / sum(games), rules.target
        edges = np.arange(-FULL_BOARD, FULL_BOARD + 2) - 0.5
        axes.stairs(shares[:FULL_BOARD], edges[: FULL_BOARD + 1], fill=True, color=ORANGE)
        axes.stairs(shares[FULL_BOARD:], edges[FULL_BOARD:], fill=True, color=BLUE)
        axes.set_ylim(0, 1.25 * shares.max())
        for line, word in zip(rules.skunk_lines, ("skunk", "double"), strict=True):
            for at in (target - line + 0.5, line - target - 0.5) if line > 0 else ():
                axes.axvline(at, color=GREY, linestyle=":")
                axes.text(at, 1.2 * shares.max(), f" {word}", color=GREY, va="top", size=8)
        axes.set_title(_short(name, 70), loc="left", size=9)
        axes.set(xlim=(-min(target, 90), min(target, 90)), ylabel="games")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 1))
    rows[-1].set_xlabel("final margin, in points")
    return figure


@svg_plot
def points(players: Mapping[str, PointsPerDeal]) -> Figure:
    """Each player's points per deal less its opponents', by role and phase."""
    figure = Figure((7.5, 1.3 + 0.4 * len(players)))
    gaps: dict[str, list[float]] = {}
    for sides in players.values():
        for role, phases in sides["a"].items():
            for phase, own in phases.items():
                other = sides["b"][role][phase]
                gap = 0.0 if own is None or other is None else own - other
                gaps.setdefault(f"{phase}\nas {role}", []).append(gap)
    columns = figure.subplots(1, len(gaps), sharex=True, sharey=True)
    reach = 2.2 * np.abs(list(gaps.values())).max() or 1
    for axes, (title, values) in zip(columns, gaps.items(), strict=True):
        colours = [BLUE if value > 0 else ORANGE for value in values]
        axes.bar_label(
            axes.barh(range(len(values)), values, 0.6, color=colours), fmt="%+.2f", size=7
        )
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_title(title, size=9)
        axes.set(xlim=(-reach, reach), xticks=[], ylim=(len(values) - 0.5, -0.5))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    columns[0].set_yticks(range(len(players)), list(map(_short, players)))
    return figure
