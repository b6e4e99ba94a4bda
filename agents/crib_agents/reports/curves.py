"""Learning curves, of one run and of a sweep."""

from collections.abc import Mapping, Sequence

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

from crib_agents.arena.wording import Json
from crib_agents.reports.plots import BLUE, GREY, ORANGE, svg_plot, titled, wrapped

# By its name in a run's curve, each line's label, colour and style.
_WIN_RATES = {
    "win_rate/random": ("against random", GREY, "o-"),
    "win_rate/greedy": ("against greedy", ORANGE, "o-"),
    "win_rate/heuristic": ("against heuristic", BLUE, "o-"),
    "sampled_win_rate/heuristic": ("the same, as it samples", BLUE, "--"),
}
_EXPLOITABILITIES = {
    "exploitability": ("the policy", BLUE, "o-"),
    "exploitability_best_move": ("always its best move", ORANGE, "o--"),
}


@svg_plot
def learning_curve(curve: Sequence[Mapping[str, float]]) -> Figure:
    figure, is_pegging = titled("One run, as it learns", 3.4), "exploitability" in curve[-1]
    axes = figure.subplots()
    for name, (label, colour, style) in (_EXPLOITABILITIES if is_pegging else _WIN_RATES).items():
        if points := [(point["steps"], point[name]) for point in curve if name in point]:
            axes.plot(*zip(*points, strict=True), style, color=colour, markersize=3, label=label)
    _label(axes, "exploitability" if is_pegging else "win_rate", "win rate")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@svg_plot
def sweep_curves(ranking: Sequence[Json], measure: str) -> Figure:
    labels = [wrapped(row["settings"], 56) for row in ranking]
    legend = 0.2 * sum(label.count("\n") + 1 for label in labels)
    figure = titled("Each setting, as it learns", 3 + legend)
    axes, lines = figure.subplots(), []
    for row in ranking:
        keys = "steps", measure, "least", "most"
        steps, means, least, most = ([point[key] for point in row["curve"]] for key in keys)
        lines += axes.plot(steps, means, "o-", markersize=3)
        axes.fill_between(steps, least, most, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    _label(axes, measure, "win rate against heuristic")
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
