"""The pages for a match and a tournament."""

from collections.abc import Mapping

from crib_agents.arena.statistics import Estimate, Tally
from crib_agents.reports import plots, summaries
from crib_agents.reports.page import Page
from crib_agents.reports.summaries import Json


def match_page(match: Json, tally: Tally, lines: list[str]) -> Page:
    page = Page(f"{match['a']} against {match['b']}")
    for line in lines:
        page.add("p", line)
    for table in summaries.match_tables(match):
        page.table(table)
    rates = {
        name: Estimate(100 * part["win_rate"], *(100 * x for x in part["intervals"]["win_rate"]))
        for name, part in zip(
            ("all games", "A dealt first", "B dealt first"),
            (match, *match["first_dealer"].values()),
            strict=True,
        )
    }
    if adjusted := tally.adjusted():
        rate, error = (100 * part for part in adjusted)
        rates["luck taken out"] = Estimate(rate, rate - error, rate + error)
    page.plot("Win rates", "With 95% intervals.", plots.intervals(rates, "games won by A, %", 50))
    _add_causes(page, {match["a"]: tally})
    return page


def tournament_page(result: Json, tallies: Mapping[str, Tally]) -> Page:
    page, standings = Page("Tournament"), result["standings"]
    page.add("p", summaries.tournament_line(result))
    page.table(summaries.standings(result))
    for failure in result["failed"]:
        page.add("h2", f"{failure['name']} failed")
        page.add("pre", failure["message"])
    if standings:
        ratings = {row["name"]: Estimate(row["elo"], *row["elo_interval"]) for row in standings}
        caption = "A Bradley-Terry fit, with 95% intervals for the gap to heuristic."
        page.plot("Ratings", caption, plots.intervals(ratings, "Elo", 0))
        caption = "How often the row's player beat the column's, and in brackets skunked it."
        cells = summaries.head_to_head(result)
        page.plot("Cross-table", caption, plots.heat_map(list(ratings), cells))
        _add_causes(page, {name: tallies[name] for name in ratings})
    return page


def _add_causes(page: Page, tallies: Mapping[str, Tally]) -> None:
    caption = "Wins are to the right and losses to the left. Dotted lines are the skunk lines."
    page.plot("Final margins", caption, plots.margins(tallies))
    caption = "Points per deal, less what the opponents made in the same seat. Heels is pegging."
    page.plot("Where the points come from", caption, plots.points(tallies))
