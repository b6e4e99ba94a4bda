"""The pages for a match and a tournament."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from crib_agents.arena import text
from crib_agents.arena.results import PointsPerDeal, Result, points_per_deal
from crib_agents.arena.stats.intervals import Estimate
from crib_agents.arena.tournament.standings import TournamentResult
from crib_agents.best_response.exploitability import Exploitability
from crib_agents.best_response.score_card import ScoreCard
from crib_agents.reports import plots
from crib_agents.reports.html import REPORT, Page
from crib_agents.support.outputs import check_output
from crib_env.errors import InputError
from crib_env.rules import Rules


def write_report(
    result: Result | TournamentResult | Exploitability | ScoreCard, path: str | PathLike[str]
) -> None:
    """Write a result as one self-contained page of tables and plots."""
    pages: dict[type, Callable[[Any], Page]] = {
        Result: _match_page,
        TournamentResult: _tournament_page,
        Exploitability: _exploitability_page,
        ScoreCard: _card_page,
    }
    if type(result) not in pages:
        raise InputError(
            "A report is of a match or a tournament of whole games, an exploitability or a score "
            f"card, not a {type(result).__name__}."
        )
    pages[type(result)](result).save(check_output(path, REPORT))


def _exploitability_page(found: Exploitability) -> Page:
    page = Page(f"The best response to {found.player}")
    page.show(found.summary())
    return page


def _card_page(card: ScoreCard) -> Page:
    page = Page(f"Score card of {card.player}")
    page.show(card.summary())
    rates = {
        name: Estimate(*(100 * part for part in (match.win_rate, *match.intervals["win_rate"])))
        for name, match in card.matches.items()
    }
    page.plot("Win rates", "With 95% intervals.", plots.intervals(rates, "games won, %", 50))
    page.add("h2", "Where its points go")
    page.show(card.exploitability.summary())
    return page


def _match_page(match: Result) -> Page:
    page = Page(f"{match.a} against {match.b}")
    page.show(match.summary())
    rates = {"all games": [match.win_rate, *match.intervals["win_rate"]]}
    for side, half in match.first_dealer.items():
        rates[f"{side.upper()} dealt first"] = [half["win_rate"], *half["intervals"]["win_rate"]]
    if match.adjusted_interval:
        rates["luck taken out"] = [match.adjusted_win_rate or 0, *match.adjusted_interval]
    percents = {name: Estimate(*(100 * part for part in rate)) for name, rate in rates.items()}
    plot = plots.intervals(percents, "games won by A, %", 50)
    page.plot("Win rates", "With 95% intervals.", plot)
    _add_causes(page, {match.a: match.margins}, {match.a: match.points_per_deal}, match.rules)
    return page


def _tournament_page(result: TournamentResult) -> Page:
    page, figures = Page("Tournament"), result.to_dict()
    page.add("p", text.tournament_line(figures))
    page.table(text.standings_table(figures))
    for name, message in result.failed.items():
        page.add("h2", f"{name} failed")
        page.add("pre", message)
    ratings = {row.name: Estimate(row.elo, *row.elo_interval) for row in result.standings}
    caption = "A Bradley-Terry fit, with 95% intervals for the gap to heuristic."
    page.plot("Ratings", caption, plots.intervals(ratings, "Elo", 0))
    page.add("h2", "Gaps between players")
    page.add("p", "The row's Elo less the column's, with the 95% interval of that gap.")
    page.table(text.gap_table(figures))
    if result.rules.scoring:
        page.add("h2", "Match points")
        page.add("p", "The row's match points less the column's, a game, with 95% intervals.")
        page.table(text.match_points_table(figures))
    caption = "How often the row's player beat the column's, and in brackets skunked it."
    page.plot("Cross-table", caption, plots.heat_map(list(ratings), text.head_to_head(figures)))
    margins = {name: tally.game_margins.tolist() for name, tally in result.tallies.items()}
    points = {name: points_per_deal(tally) for name, tally in result.tallies.items()}
    _add_causes(page, margins, points, result.rules)
    return page


def _add_causes(
    page: Page,
    margins: Mapping[str, Sequence[int]],
    points: Mapping[str, PointsPerDeal],
    rules: Rules,
) -> None:
    caption = "Wins are to the right and losses to the left. Dotted lines are the skunk lines."
    page.plot("Final margins", caption, plots.margins(margins, rules))
    caption = "Points per deal, less what the opponents made in the same seat. Heels is pegging."
    page.plot("Where the points come from", caption, plots.points(points))
