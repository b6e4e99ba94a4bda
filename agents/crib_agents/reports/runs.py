"""The words, tables and pages for a training run and for a sweep."""

from collections.abc import Iterable

from crib_agents.arena.stats.intervals import Estimate
from crib_agents.arena.text import Json, with_interval
from crib_agents.reports import plots
from crib_agents.reports.html import Page
from crib_agents.reports.plots import learning_curve, sweep_curves
from crib_agents.support.display import Table
from crib_env.errors import listed

_MOST_CURVES = 10  # As many as there are colours.


def main_opponent(names: Iterable[str]) -> str:
    """Return the validation opponent that a run is summed up by: heuristic, or else the first."""
    return min(names, key=lambda name: name != "heuristic")


def main_match(result: Json) -> Json:
    match: Json = result["evaluation"][main_opponent(result["evaluation"])]
    return match


def news(point: Json) -> str:
    """Describe a point of a run's curve in a few words."""
    if "exploitability" in point:
        return f"exploitability {point['exploitability']:.3f}"
    name = main_opponent(plots.opponents_in(point))
    return f"{point[f'win_rate/{name}']:.1%} against {name}"


def run_line(result: Json) -> str:
    match = main_match(result)
    opponents = [
        f"{name} (with its search off)" if name in result.get("without_search", ()) else name
        for name in result["trained_against"]
    ]
    lines = [
        f"Trained for {result['steps']:,} steps in {result['seconds']:.0f} s, "
        f"against {listed(opponents, 'and')}."
    ]
    if (asked := result.get("steps_asked", result["steps"])) != result["steps"]:
        lines.append(f"The {asked:,} steps of its config were rounded up to whole rounds.")
    if "exploitability" in result:
        best = result.get("exploitability_best_move")
        lines.append(
            f"In the pegging game of {match['ranks']}, its exploitability is "
            f"{result['exploitability']:.4f} points a deal"
            + ("." if best is None else f" as it samples, and {best:.4f} with its best move.")
        )
    games = "deals" if "exploitability" in result else "games"
    return "\n".join(
        [*lines, f"{match['games']:,} {games} against each opponent, with 95% intervals:"]
    )


def run_table(result: Json) -> Table:
    sampled = {f"{name}, as it samples": each for name, each in result.get("sampled", {}).items()}
    matches = (result["evaluation"] | sampled).items()
    if "exploitability" in result:
        rows = [[name, f"{m['mean_margin']:+z.3f} ± {m['plus_minus']:.3f}"] for name, m in matches]
        return Table(["Opponent", "net points a deal"], rows)
    rates = ("win_rate", "skunk_rate", "skunked_rate")
    rows = [[name, *(with_interval(match, rate) for rate in rates)] for name, match in matches]
    headers = ["Opponent", "wins", "skunks", "is skunked"]
    if "net_match_points" in main_match(result)["intervals"]:
        headers.append("net match points")
        for row, (_, match) in zip(rows, matches, strict=True):
            row.append(
                f"{match['net_match_points']:+z.3f} ± {match['match_points_plus_minus']:.3f}"
            )
    return Table(headers, rows)


def run_page(name: str, result: Json, config: str) -> Page:
    page = Page(name)
    page.add("p", run_line(result))
    page.table(run_table(result))
    caption = "Short matches on fixed validation deals, so each point is noisy."
    caption = "Each point is exact." if "exploitability" in result else caption
    if result["curve"]:
        page.plot("Learning curve", caption, learning_curve(result["curve"]))
    page.add("h2", "Config")
    page.add("pre", config)
    return page


def sweep_line(result: Json) -> str:
    what = f"Win rates against {result['opponent']}, over {result['games']:,} games a run."
    what = what if result["measure"] == "win_rate" else "Exact exploitability, in points a deal."
    return f"{what} Intervals are 95%, across seeds."


def sweep_table(result: Json) -> Table:
    measure = result["measure"]
    header, scale, digits = ("wins, %", 100, 2) if measure == "win_rate" else (measure, 1, 3)
    rows = [
        [
            row["settings"],
            f"{scale * row[measure]:.{digits}f}",
            "-" if row["plus_minus"] is None else f"{scale * row['plus_minus']:.{digits}f}",
            " ".join(f"{scale * run[measure]:.{digits}f}" for run in row["runs"]),
        ]
        for row in result["ranking"]
    ]
    return Table(["Settings", header, "±", "by seed"], rows)


def sweep_page(result: Json) -> Page:
    page, measure, means = Page("Sweep"), result["measure"], {}
    label, scale, level = f"games won against {result['opponent']}, %", 100, 50
    if measure != "win_rate":
        label, scale, level = "exploitability, points a deal", 1, 0
    page.add("p", sweep_line(result))
    page.table(sweep_table(result))
    for row in result["ranking"]:
        mean, error = scale * row[measure], scale * (row["plus_minus"] or 0)
        means[row["settings"]] = Estimate(mean, mean - error, mean + error).within(0, 100)
    for failure in result["failed"]:
        page.add("pre", f"{failure['run']} failed: {failure['message']}")
    if means:
        caption = "The mean over seeds, with its 95% interval."
        page.plot("Ranking", caption, plots.intervals(means, label, level))
        shown = result["ranking"][:_MOST_CURVES]
        caption = "The mean over seeds at each validation, in a band from the worst to the best."
        if len(shown) < len(means):
            caption += f" Only the best {len(shown)} are shown."
        if any(row["curve"] for row in shown):
            page.plot("Learning curves", caption, sweep_curves(shown, measure, result["opponent"]))
    return page
