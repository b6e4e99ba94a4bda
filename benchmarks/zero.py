"""What the rollout learner makes of the cards alone. Runs are kept, so the same command goes on.

With --write, it also draws the learning curves in the manual.
"""

import argparse
import csv
from collections.abc import Iterator
from itertools import accumulate

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from crib_agents import evaluate
from crib_agents.players.shipped import SHIPPED
from crib_agents.reports.plots import GREY, svg_plot, titled
from crib_agents.support.files import write_whole
from manual import DOCS, Row, Table, parse, wins
from trained import trained

SHORT = Table("zero.md", "short", ["Config", "Seed", "Processor time", "Wins against `heuristic`"])
MATCHES = Table("zero.md", "matches", ["Opponent", "Games", "It wins, with the 95% interval"])
OPPONENTS = {"champion-v3": 10_000, "heuristic": 40_000, "greedy": 20_000}
CURVES = {
    "zero": "crib train zero",
    "quick observation=cards reward=points": "PPO, paid in points",
    "quick observation=cards reward=win": "PPO, paid for wins",
}
SEED, GAMES = 1, 40_000

Curve = list[tuple[float, float]]


def short() -> Iterator[Row]:
    for config, seed in ("quick", 0), ("zero", 0), ("zero", 1), ("zero", 2):
        run = trained(f"{config} seed={seed}" if seed else config)
        match = evaluate(run.path, "heuristic", GAMES, SEED, adjust=False)
        yield [f"`{config}`", str(seed), f"{run.cost.processor_seconds:.0f} s", wins(match)]


def matches() -> Iterator[Row]:
    for name, games in OPPONENTS.items():
        yield [
            f"`{name}`",
            f"{games:,}",
            wins(evaluate("zero-v1", name, games, SEED, adjust=False)),
        ]


@svg_plot
def plot(title: str, unit: str, curves: dict[str, Curve]) -> Figure:
    figure = titled(title, 3)
    axes = figure.subplots()
    for label, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), "o-", markersize=3, label=label)
    axes.axhline(0.5, color=GREY, linestyle=":")
    axes.set(xlabel=unit, ylabel="wins against heuristic", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if len(curves) > 1:
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def beside_ppo() -> str:
    curves = {
        label: [
            (each["steps"], each["win_rate/heuristic"]) for each in trained(words).result["curve"]
        ]
        for words, label in CURVES.items()
    }
    return plot("Learning from the same cards", "the learner's own moves", curves)


def by_deals() -> str:
    with (SHIPPED["zero-v1"] / "metrics.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    deals = accumulate(float(row["train/deals"]) for row in rows)
    rates = zip(deals, (row["win_rate/heuristic"] for row in rows), strict=True)
    return plot("zero-v1, as it learned", "deals", {"": [(x, float(y)) for x, y in rates if y]})


def main() -> None:
    asked = parse(argparse.ArgumentParser(description=__doc__))
    SHORT.publish(short(), asked.write)
    MATCHES.publish(matches(), asked.write)
    if asked.write:
        write_whole(DOCS / "zero-beside-ppo.svg", beside_ppo())
        write_whole(DOCS / "zero-by-deals.svg", by_deals())


if __name__ == "__main__":
    main()
