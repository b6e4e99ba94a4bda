"""Results' JSON as words and tables, the same in a terminal, in a notebook and on a page."""

from collections.abc import Iterable
from typing import Any

from crib_agents.support.display import Table
from crib_env.cards import RANKS
from crib_env.rules import MATCH_SCORING

Json = dict[str, Any]

CUT_SHORT = "The match was cut short. These are its finished games."
MARGINS = ("mean_margin", "margin_as_pone", "margin_as_dealer")  # Of the pegging game.

_OUTCOMES = {
    "A wins": "win_rate",
    "A skunks B": "skunk_rate",
    "A double skunks": "double_skunk_rate",
    "B wins": "loss_rate",
    "B skunks A": "skunked_rate",
    "B double skunks": "double_skunked_rate",
}


def with_interval(figures: Json, name: str) -> str:
    return _rate(figures[name], *figures["intervals"][name])


def _rate(rate: float, low: float, high: float) -> str:
    return f"{rate:.2%} ({100 * low:.2f}–{100 * high:.2f})"


def _terms(result: Json) -> str:
    rules = result["rules"]
    stinkhole = " with stinkhole" * rules["stinkhole"]
    game = f"Games to {rules['target']}{stinkhole}"
    if scoring := rules.get("scoring"):
        game += f", scored {'-'.join(map(str, MATCH_SCORING[scoring]))} ({scoring})"
    return f"{game}; seed {result['seed']}; intervals are 95%."


def ending_lines(match: Json) -> list[str]:
    """Why a match ended, unless it simply played its games."""
    lines = [CUT_SHORT] * match["cut_short"]
    if match["sprt"]:
        lines.append(_test_line(match, match["sprt"]))
    if (precision := match["precision"]) and not (precision["reached"] or match["cut_short"]):
        reached = match["adjusted_plus_minus"] or match["plus_minus"]
        lines.append(
            f"The match reached its limit of {match['games']:,} games with the win rate known to "
            f"±{100 * reached:.3g} points, not the ±{100 * precision['asked']:g} asked for. "
            "Raise --games, or leave it out."
        )
    return lines


def _test_line(match: Json, test: Json) -> str:
    low, high = (f"{100 * test[bound]:.4g}%" for bound in ("low", "high"))
    games, rate = f"{test['games']:,} games", f"{match['a']}'s win rate"
    measured = f"It measured {match['win_rate']:.2%} in all the games played."
    if test["between"]:
        alike = "They play alike. " * (test["low"] < 0.5 < test["high"])
        return f"{alike}After {games} the test finds {rate} between {low} and {high}. {measured}"
    if test["verdict"] == "undecided":
        return f"The test cannot tell, in {games}, whether {rate} is nearer {low} or {high}."
    nearer = f"{high} than {low}" if test["verdict"] == "high" else f"{low} than {high}"
    # Equal players get a verdict too, so it alone does not show who is stronger.
    least, most = match["adjusted_interval"] or match["intervals"]["win_rate"]
    shown = "a" if least > 0.5 else "b" if most < 0.5 else None
    stronger = f"{match[shown]} is stronger. " if shown and shown == test["stronger"] else ""
    return f"{stronger}After {games} the test finds {rate} nearer {nearer}. {measured}"


def match_lines(match: Json) -> list[str]:
    lines, (low, high) = [], match["intervals"]["mean_margin"]
    if match["adjusted_interval"]:
        adjusted = _rate(match["adjusted_win_rate"], *match["adjusted_interval"])
        lines.append(f"With the luck of the cards taken out: {adjusted}.")
    lines += [
        f"A is {match['a']} and B is {match['b']}. {_terms(match)}",
        f"Mean margin for A: {match['mean_margin']:+z.2f} points ({low:+z.2f} to {high:+z.2f}).",
    ]
    if "net_match_points" in match:
        net, (low, high) = match["net_match_points"], match["intervals"]["net_match_points"]
        lines.append(f"Net match points for A: {net:+z.3f} a game ({low:+z.3f} to {high:+z.3f}).")
    return lines


def match_tables(match: Json) -> list[Table]:
    splits = (match, *match["first_dealer"].values())
    outcomes = [
        [label, *(with_interval(part, name) for part in splits)]
        for label, name in _OUTCOMES.items()
    ]
    points = [
        [
            f"{side.upper()} as {role}",
            *(
                "-" if p is None else f"{p:.2f}"
                for p in map(means.get, ("pegging", "hand", "crib"))
            ),
        ]
        for side, roles in match["points_per_deal"].items()
        for role, means in roles.items()
    ]
    return [
        Table(["Outcome", "all games", "A dealt first", "B dealt first"], outcomes),
        Table(["Points per deal", "pegging", "hand", "crib"], points),
    ]


def tournament_line(result: Json) -> str:
    return (
        f"{result['games_per_match']:,} games a match, all on the same deals. {_terms(result)} "
        "Elo is 0 for heuristic. The last three columns are match points, which score a win, "
        "a skunk and a double skunk as 1-1-1 (games), 2-3-3 (acc) or 1-2-3 (casual)."
    )


def standings_table(result: Json) -> Table:
    rows = [
        [
            f"{place}. {row['name']}",
            f"{row['elo']:+z.0f} ± {row['elo_interval'][1] - row['elo']:.0f}",
            f"{row['win_rate']:.1%}",
            f"{row['skunk_rate']:.1%}",
            *(f"{points:,}" for points in row["match_points"].values()),
        ]
        for place, row in enumerate(result["standings"], 1)
    ]
    return Table(["Player", "Elo", "wins", "skunks", "1-1-1", "2-3-3", "1-2-3"], rows)


def head_to_head(result: Json) -> dict[tuple[str, str], tuple[float, float]]:
    """By a player's name and its opponent's: how often it won, and how often it skunked."""
    cells = {}
    for match in result["matches"]:
        cells[match["a"], match["b"]] = match["win_rate"], match["skunk_rate"]
        cells[match["b"], match["a"]] = match["loss_rate"], match["skunked_rate"]
    return cells


def cross_table(result: Json) -> Table:
    cells = {
        pair: f"{100 * won:.1f} ({100 * skunked:.1f})"
        for pair, (won, skunked) in head_to_head(result).items()
    }
    return _by_opponent("% wins (skunks) against", result, cells)


def gap_table(result: Json) -> Table:
    cells = {}
    for gap in result["gaps"]:
        elo, error = round(gap["elo"]), gap["elo_interval"][1] - gap["elo"]
        cells[gap["a"], gap["b"]] = f"{elo:+} ± {error:.0f}"
        cells[gap["b"], gap["a"]] = f"{-elo:+} ± {error:.0f}"
    return _by_opponent("Elo above", result, cells)


def match_points_table(result: Json) -> Table:
    """For a tournament with a scoring."""
    cells = {}
    for match in result["matches"]:
        net, error = match["net_match_points"], match["match_points_plus_minus"]
        cells[match["a"], match["b"]] = _net_points(net, error)
        cells[match["b"], match["a"]] = _net_points(-net, error)
    return _by_opponent("Net match points a game against", result, cells)


def _by_opponent(title: str, result: Json, cells: dict[tuple[str, str], str]) -> Table:
    names = [row["name"] for row in result["standings"]]
    return Table(
        [title, *map(str, range(1, len(names) + 1))],
        [[f"{n}. {a}", *(cells.get((a, b), "-") for b in names)] for n, a in enumerate(names, 1)],
    )


def comparison_lines(result: Json) -> list[str]:
    def points(difference: float, error: float) -> str:
        return f"{100 * difference:+z.2f} ± {100 * error:.2f} percentage points"

    lines = [
        f"{result['a']}'s win rate less {result['b']}'s, against {result['against']}: "
        f"{points(result['difference'], result['plus_minus'])}."
    ]
    if result["adjusted_difference"] is not None:
        adjusted = points(result["adjusted_difference"], result["adjusted_plus_minus"])
        lines.append(f"With the luck of the cards taken out: {adjusted}.")
    if "match_points_difference" in result:
        net = _net_points(result["match_points_difference"], result["match_points_plus_minus"])
        lines.append(f"In net match points a game: {net}.")
    return [*lines, f"Each played {result['games']:,} games, on the same deals. {_terms(result)}"]


def comparison_table(result: Json) -> Table:
    rates = ("win_rate", "skunk_rate", "skunked_rate")
    rows = [
        [match["a"], *(with_interval(match, rate) for rate in rates)]
        for match in result["matches"].values()
    ]
    return Table(["Player", "wins", "skunks", "is skunked"], rows)


def pegging_terms(result: Json) -> str:
    deck = "all ranks" if result["ranks"] == RANKS else f"the ranks {result['ranks']}"
    return f"The pegging game with {deck}; seed {result['seed']}; intervals are 95%."


def _net_points(value: float, plus_minus: float) -> str:
    return f"{value:+z.3f} ± {plus_minus:.3f}"


def margins_table(matches: Iterable[Json]) -> Table:
    def cell(match: Json, name: str) -> str:
        return _net_points(match[name], match["intervals"][name][1] - match[name])

    rows = [[match["a"], *(cell(match, name) for name in MARGINS)] for match in matches]
    return Table(["Net points a deal", "all deals", "as pone", "as dealer"], rows)


def pegging_comparison_lines(result: Json) -> list[str]:
    return [
        f"{result['a']}'s net points a deal less {result['b']}'s, against {result['against']}: "
        f"{_net_points(result['difference'], result['plus_minus'])}.",
        f"Each played the same {result['games']:,} deals. {pegging_terms(result)}",
    ]


def pegging_standings_tables(result: Json) -> list[Table]:
    rows = [
        [f"{place}. {row['name']}", _net_points(row["mean_margin"], row["plus_minus"])]
        for place, row in enumerate(result["standings"], 1)
    ]
    cells = {}
    for match in result["matches"]:
        cells[match["a"], match["b"]] = _net_points(match["mean_margin"], match["plus_minus"])
        cells[match["b"], match["a"]] = _net_points(-match["mean_margin"], match["plus_minus"])
    return [
        Table(["Player", "net points a deal"], rows),
        _by_opponent("Net points against", result, cells),
    ]
