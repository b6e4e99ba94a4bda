"""The reports' plots. Each is the text of an SVG file."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from itertools import cycle
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (
    EngFormatter,
    FormatStrFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    PercentFormatter,
)

from crib_agents.arena.results import PointsPerDeal
from crib_agents.arena.stats.intervals import Estimate
from crib_agents.arena.text import Json
from crib_env.rules import FULL_BOARD, Rules

Arguments = ParamSpec("Arguments")

BLUE, ORANGE, GREY = "#0b6aa8", "#d0621b", "#777777"
_WIDTH = 4.8  # Inches: narrow enough to be read on a phone.
_LINE = 0.16  # Inches for a line of text.
_STYLE: Any = {
    "text.parse_math": False,  # Names are users' text.
    "svg.fonttype": "none",
    "svg.hashsalt": "crib-env",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}
_OPPONENT_COLOURS = {"random": GREY, "greedy": ORANGE, "heuristic": BLUE}
_OTHER_COLOURS = "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000"
# By its name in a run's curve, each line's label, colour and style.
_EXPLOITABILITIES = {
    "exploitability": ("the policy", BLUE, "o-"),
    "exploitability_best_move": ("always its best move", ORANGE, "o--"),
}


def svg_plot(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def plot(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The viewer's fonts draw the text.
            figure = draw(*args, **kwargs)
            metadata = {"Date": None, "Title": figure.get_suptitle().replace("\n", " ")}
            figure.savefig(text, format="svg", metadata=metadata)
        return text.getvalue()

    return plot


def titled(title: str, height: float, width: float = _WIDTH) -> Figure:
    """Return a figure with its title in the picture, which may be saved without its page."""
    figure = Figure((width, height + 0.3))
    figure.suptitle(wrapped(title, 52))
    return figure


def wrapped(name: str, width: int) -> str:
    """Wrap a name to `width` characters. A long one takes more lines, and is never cut."""
    return textwrap.fill("".join(each if each.isprintable() else " " for each in name), width)


def _labels(names: Iterable[str], width: int) -> tuple[list[str], float]:
    """Return the names for an axis, and the inches that the tallest needs."""
    labels = [wrapped(name, width) for name in names]
    return labels, _LINE * max(label.count("\n") + 1 for label in labels)


@svg_plot
def intervals(estimates: Mapping[str, Estimate], label: str, level: float) -> Figure:
    """Plot each named estimate in a row of its own, with a line at `level`."""
    names, tallest = _labels(estimates, 24)
    title = f"{label[0].upper()}{label[1:]}, with 95% intervals"
    figure = titled(title, 0.8 + (tallest + 0.15) * len(names))
    axes, rows = figure.subplots(), np.arange(len(estimates))
    values, lows, highs = np.array(list(estimates.values())).T
    axes.axvline(level, color=GREY, linestyle=":")
    axes.hlines(rows, lows, highs, color=BLUE)
    axes.plot(values, rows, "o", color=BLUE, markersize=4)
    axes.set_yticks(rows, names)
    axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(color="#eeeeee")
    return figure


@svg_plot
def heat_map(names: Sequence[str], cells: Mapping[tuple[str, str], Sequence[float]]) -> Figure:
    numbers = [str(place) for place in range(1, len(names) + 1)]
    labels, tallest = _labels(map(". ".join, zip(numbers, names, strict=True)), 16)
    size = 0.5 + max(tallest + 0.1, 0.45) * len(names), max(_WIDTH, 1.5 + 0.62 * len(names))
    figure = titled("Wins (and skunks) of the row against the column", *size)
    axes = figure.subplots()
    wins = np.array([[cells.get((a, b), [np.nan])[0] for b in names] for a in names])
    axes.pcolormesh(wins, cmap="RdBu", vmin=0, vmax=1, edgecolors="white")
    for (a, b), (won, skunked) in cells.items():
        place = names.index(b) + 0.5, names.index(a) + 0.5
        ink = "white" if abs(won - 0.5) > 0.3 else "black"
        axes.text(*place, f"{won:.1%}\n({skunked:.1%})", ha="center", va="center", color=ink)
    middles = np.arange(len(names)) + 0.5
    axes.set_xticks(middles, numbers)
    axes.set_yticks(middles, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    return figure


@svg_plot
def margins(counts: Mapping[str, Sequence[int]], rules: Rules) -> Figure:
    """Plot the final margins. `counts` has each player's games by their margin, from -121."""
    names, tallest = _labels(counts, 56)
    figure = titled("Games by their final margin", 0.6 + (0.9 + tallest) * len(counts))
    rows = figure.subplots(len(counts), sharex=True, squeeze=False)[:, 0]
    for axes, name, games in zip(rows, names, counts.values(), strict=True):
        shares, target = np.array(games) / sum(games), rules.target
        edges = np.arange(-FULL_BOARD, FULL_BOARD + 2) - 0.5
        axes.stairs(shares[:FULL_BOARD], edges[: FULL_BOARD + 1], fill=True, color=ORANGE)
        axes.stairs(shares[FULL_BOARD:], edges[FULL_BOARD:], fill=True, color=BLUE)
        axes.set_ylim(0, 1.25 * shares.max())
        for line, word in zip(rules.skunk_lines, ("skunk", "double"), strict=True):
            for at in (target - line + 0.5, line - target - 0.5) if line > 0 else ():
                axes.axvline(at, color=GREY, linestyle=":")
                axes.text(at, 1.2 * shares.max(), f" {word}", color=GREY, va="top", size=8)
        axes.set_title(name, loc="left", size=9)
        axes.set(xlim=(-min(target, 90), min(target, 90)), ylabel="games")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 1))
    rows[-1].set_xlabel("final margin, in points")
    return figure


@svg_plot
def points(players: Mapping[str, PointsPerDeal]) -> Figure:
    """Plot each player's points per deal less its opponents', by role and phase."""
    names, tallest = _labels(players, 14)
    figure = titled("Points a deal, less the opponents'", 0.7 + (tallest + 0.2) * len(players))
    gaps: dict[str, list[float]] = {}
    for sides in players.values():
        for role, phases in sides["a"].items():
            for phase, own in phases.items():
                other = sides["b"][role][phase]
                gap = 0.0 if own is None or other is None else own - other
                gaps.setdefault(f"{phase}\nas {role}", []).append(gap)
    columns = figure.subplots(1, len(gaps), sharex=True, sharey=True)
    reach = np.abs(list(gaps.values())).max() or 1
    for axes, (title, values) in zip(columns, gaps.items(), strict=True):
        colours = [BLUE if value > 0 else ORANGE for value in values]
        axes.barh(np.arange(len(values)) + 0.22, values, 0.25, color=colours)
        for row, value in enumerate(values):
            axes.text(0, row + 0.05, f"{value:+z.2f}", ha="center", va="bottom")
            axes.vlines(0, row + 0.06, row + 0.38, color=GREY, linewidth=0.8)
        axes.set_title(title, size=8.5)
        axes.set(xlim=(-reach, reach), xticks=[], ylim=(len(values) - 0.5, -0.5))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    columns[0].set_yticks(range(len(players)), names)
    return figure


@svg_plot
def learning_curve(curve: Sequence[Mapping[str, float]]) -> Figure:
    figure, is_pegging = titled("One run, as it learns", 3.4), "exploitability" in curve[-1]
    axes = figure.subplots()
    lines = _EXPLOITABILITIES if is_pegging else _win_rate_lines(curve)
    for name, (label, colour, style) in lines.items():
        if points := [(point["steps"], point[name]) for point in curve if name in point]:
            axes.plot(*zip(*points, strict=True), style, color=colour, markersize=3, label=label)
    _label(axes, "exploitability" if is_pegging else "win_rate", "win rate")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def opponents_in(point: Mapping[str, float]) -> list[str]:
    """Return whom a validation played, in order."""
    return [name.removeprefix("win_rate/") for name in point if name.startswith("win_rate/")]


def _win_rate_lines(curve: Sequence[Mapping[str, float]]) -> dict[str, tuple[str, str, str]]:
    lines, others = {}, cycle(_OTHER_COLOURS)
    for name in dict.fromkeys(name for point in curve for name in opponents_in(point)):
        colour, label = _OPPONENT_COLOURS.get(name) or next(others), wrapped(f"against {name}", 30)
        lines[f"win_rate/{name}"] = label, colour, "o-"
        lines[f"sampled_win_rate/{name}"] = "the same, as it samples", colour, "--"
    return lines


@svg_plot
def sweep_curves(ranking: Sequence[Json], measure: str, opponent: str = "heuristic") -> Figure:
    labels = [wrapped(row["settings"], 56) for row in ranking]
    legend = 0.2 * sum(label.count("\n") + 1 for label in labels)
    figure = titled("Each setting, as it learns", 3 + legend)
    axes, lines = figure.subplots(), []
    for row in ranking:
        keys = "steps", measure, "least", "most"
        steps, means, least, most = ([point[key] for point in row["curve"]] for key in keys)
        lines += axes.plot(steps, means, "o-", markersize=3)
        axes.fill_between(steps, least, most, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    _label(axes, measure, wrapped(f"win rate against {opponent}", 36))
    figure.legend(lines, labels, loc="outside lower left")
    return figure


def _label(axes: Axes, measure: str, rate: str) -> None:
    axes.set(xlabel="steps", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if measure == "win_rate":
        axes.axhline(0.5, color=GREY, linestyle=":")
        axes.set_ylabel(rate)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return
    axes.set(ylabel="exploitability, points a deal", yscale="log")
    low, high = axes.get_ylim()
    # A narrow range holds too few of a log scale's usual ticks.
    ticks = LogLocator(subs=(1, 2, 3, 5, 7)) if high > 5 * low else MaxNLocator(6)
    axes.yaxis.set_major_locator(ticks)
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="y", color="#eeeeee")
