"""The words, tables, plots and pages for a training run and for a sweep."""

import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from crib_agents.arena.statistics import Estimate
from crib_agents.arena.wording import Json, with_interval
from crib_agents.reports import plots
from crib_agents.reports.page import Page
from crib_agents.reports.plots import BLUE, GREY, ORANGE, svg_plot
from crib_agents.support.display import Table
from crib_env.errors import listed

_MOST_CURVES = 10  # As many as there are colours.


def run_line(result: Json) -> str:
    return (
        f"Trained for {result['steps']:,} steps in {result['seconds']:.0f} s, "
        f"against {listed(result['trained_against'], 'and')}.\n"
        f"{result['evaluation']['heuristic']['games']:,} games against each baseline, "
        "with 95% intervals:"
    )


def run_table(result: Json) -> Table:
    rates = ("win_rate", "skunk_rate", "skunked_rate")
    sampled = {f"{name}, as it samples": each for name, each in result.get("sampled", {}).items()}
    rows = [
        [name, *(with_interval(match, rate) for rate in rates)]
        for name, match in (result["evaluation"] | sampled).items()
    ]
    return Table(["Opponent", "wins", "skunks", "is skunked"], rows)


def sweep_line(result: Json) -> str:
    return (
        f"Win rates against heuristic, over {result['games']:,} games a run. "
        "Intervals are 95%, across seeds."
    )


def sweep_table(result: Json) -> Table:
    rows = [
        [
            row["settings"],
            f"{row['win_rate']:.2%}",
            "-" if row["plus_minus"] is None else f"{100 * row['plus_minus']:.2f}",
            " ".join(f"{100 * run['win_rate']:.1f}" for run in row["runs"]),
        ]
        for row in result["ranking"]
    ]
    return Table(["Settings", "wins", "±", "by seed"], rows)


def run_page(name: str, result: Json, config: str) -> Page:
    page = Page(name)
    page.add("p", run_line(result))
    page.table(run_table(result))
    caption = "Short matches on fixed validation deals, so each point is noisy."
    page.plot("Learning curve", caption, learning_curve(result["curve"]))
    page.add("h2", "Config")
    page.add("pre", config)
    return page


def sweep_page(result: Json) -> Page:
    page, rates = Page("Sweep"), {}
    page.add("p", sweep_line(result))
    page.table(sweep_table(result))
    for row in result["ranking"]:
        rate, error = 100 * row["win_rate"], 100 * (row["plus_minus"] or 0)
        rates[row["settings"]] = Estimate(rate, rate - error, rate + error)
    for failure in result["failed"]:
        page.add("pre", f"{failure['run']} failed: {failure['message']}")
    if rates:
        plot = plots.intervals(rates, "games won against heuristic, %", 50)
        page.plot("Ranking", "The mean over seeds, with its 95% interval.", plot)
        shown = result["ranking"][:_MOST_CURVES]
        caption = "The mean over seeds on validation deals, in a band from the worst to the best."
        caption += f" Only the best {len(shown)} are shown." * (len(shown) < len(rates))
        page.plot("Learning curves", caption, sweep_curves(shown))
    return page


@svg_plot
def learning_curve(curve: Sequence[Mapping[str, float]]) -> Figure:
    figure = Figure((7.5, 3.6))
    axes, steps = figure.subplots(), [point["steps"] for point in curve]
    axes.axhline(0.5, color=GREY, linestyle=":")
    for name, colour in (("random", GREY), ("greedy", ORANGE), ("heuristic", BLUE)):
        rates = [point[f"win_rate/{name}"] for point in curve]
        axes.plot(steps, rates, "o-", color=colour, markersize=3, label=f"against {name}")
    if sampled := [point for point in curve if "sampled_win_rate/heuristic" in point]:
        points = [(point["steps"], point["sampled_win_rate/heuristic"]) for point in sampled]
        axes.plot(*zip(*points, strict=True), "--", color=BLUE, label="the same, as it samples")
    _label(axes, "win rate")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@svg_plot
def sweep_curves(ranking: Sequence[Json]) -> Figure:
    figure = Figure((7.5, 3.6 + 0.2 * len(ranking)))
    axes, lines = figure.subplots(), []
    axes.axhline(0.5, color=GREY, linestyle=":")
    for row in ranking:
        keys = "steps", "win_rate", "least", "most"
        steps, means, least, most = ([point[key] for point in row["curve"]] for key in keys)
        lines += axes.plot(steps, means, "o-", markersize=3)
        axes.fill_between(steps, least, most, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    _label(axes, "win rate against heuristic")
    labels = [textwrap.fill(row["settings"], 100) for row in ranking]
    figure.legend(lines, labels, loc="outside upper left")
    return figure


def _label(axes: Axes, rate: str) -> None:
    axes.set(xlabel="steps", ylabel=rate, xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
