"""Results' JSON as words and tables, the same in a terminal, in a notebook and on a page."""

from collections.abc import Iterable
from typing import Any

from crib_agents.support.display import Table
from crib_env.cards import RANKS
from crib_env.rules import MATCH_SCORING

Json = dict[str, Any]

_CUT_SHORT = "The match was cut short. These are its finished games."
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


def _net_points(value: float, plus_minus: float) -> str:
    return f"{value:+z.3f} ± {plus_minus:.3f}"


def _terms(result: Json) -> str:
    if ranks := result.get("ranks"):
        game = "The pegging game with " + ("all ranks" if ranks == RANKS else f"the ranks {ranks}")
    else:
        rules = result["rules"]
        game = f"Games to {rules['target']}{' with stinkhole' if rules['stinkhole'] else ''}"
        if scores := result.get("scores"):
            game += f", each from {scores}"
        if scoring := rules["scoring"]:
            game += f", scored {_worths(scoring)} ({scoring})"
    return f"{game}; seed {result['seed']}; intervals are 95%."


def headline(match: Json) -> str:
    if match.get("ranks"):
        low, high = (f"{end:+z.3f}" for end in match["intervals"]["mean_margin"])
        did = f"netted {match['mean_margin']:+z.3f} points a deal in {match['games']:,} deals"
    else:
        low, high = (f"{end:.2%}" for end in match["intervals"]["win_rate"])
        did = f"won {match['win_rate']:.2%} of {match['games']:,} games"
    return f"{match['a']} {did} against {match['b']} (95% interval {low} to {high})"


def match_summary(match: Json) -> list[str | Table]:
    lines = [*_ending_lines(match), f"{headline(match)}."]
    if match.get("ranks"):
        return [*lines, _terms(match), _margins_table([match])]
    return [*lines, *match_lines(match), *_match_tables(match)]


def _ending_lines(match: Json) -> list[str]:
    """Say why a match ended, unless it simply played its games."""
    lines = [_CUT_SHORT] if match["cut_short"] else []
    if match.get("sprt"):
        lines.append(_test_line(match, match["sprt"]))
    if (precision := match.get("precision")) and not (precision["reached"] or match["cut_short"]):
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
        alike = "They play alike. " if test["low"] < 0.5 < test["high"] else ""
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
    if match["net_match_points"] is not None:
        net, (low, high) = match["net_match_points"], match["intervals"]["net_match_points"]
        lines.append(f"Net match points for A: {net:+z.3f} a game ({low:+z.3f} to {high:+z.3f}).")
    return lines


def _match_tables(match: Json) -> list[Table]:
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


def tournament_summary(result: Json) -> list[str | Table]:
    failures = [f"Failed: {each['name']}" for each in result["failed"]]
    if result.get("ranks"):
        tables = [_net_table("Net points against", result, "mean_margin", "plus_minus")]
    else:
        tables = [_cross_table(result), gap_table(result)]
        tables += [match_points_table(result)] if result["rules"]["scoring"] else []
    return [tournament_line(result), *failures, standings_table(result), *tables]


def tournament_line(result: Json) -> str:
    if result.get("ranks"):
        return f"{result['games_per_match']:,} deals a match. {_terms(result)}"
    luck = ", and has the luck of the cards taken out" if result["adjusted"] else ""
    return (
        f"{result['games_per_match']:,} games a match, all on the same deals. {_terms(result)} "
        f"Elo is 0 for heuristic{luck}. The last three columns are match points, which score a "
        "win, a skunk and a double skunk as 1-1-1 (games), 2-3-3 (acc) or 1-2-3 (casual)."
    )


def standings_table(result: Json) -> Table:
    cells = _pegging_standing if result.get("ranks") else _game_standing
    rows = [
        {"Player": f"{place}. {row['name']}", **cells(row)}
        for place, row in enumerate(result["standings"], 1)
    ]
    return Table(list(rows[0]), [list(row.values()) for row in rows])


def _pegging_standing(row: Json) -> dict[str, str]:
    return {"net points a deal": _net_points(row["mean_margin"], row["plus_minus"])}


def _game_standing(row: Json) -> dict[str, str]:
    return {
        "Elo": f"{row['elo']:+z.0f} ± {row['elo_interval'][1] - row['elo']:.0f}",
        "wins": f"{row['win_rate']:.1%}",
        "skunks": f"{row['skunk_rate']:.1%}",
        **{_worths(scoring): f"{points:,}" for scoring, points in row["match_points"].items()},
    }


def _worths(scoring: str) -> str:
    return "-".join(map(str, MATCH_SCORING[scoring]))


def head_to_head(result: Json) -> dict[tuple[str, str], tuple[float, float]]:
    """Return how often each player won and skunked, by its name and its opponent's."""
    cells = {}
    for match in result["matches"]:
        cells[match["a"], match["b"]] = match["win_rate"], match["skunk_rate"]
        cells[match["b"], match["a"]] = match["loss_rate"], match["skunked_rate"]
    return cells


def _cross_table(result: Json) -> Table:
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
    title = "Net match points a game against"
    return _net_table(title, result, "net_match_points", "match_points_plus_minus")


def _net_table(title: str, result: Json, figure: str, error: str) -> Table:
    cells = {}
    for match in result["matches"]:
        cells[match["a"], match["b"]] = _net_points(match[figure], match[error])
        cells[match["b"], match["a"]] = _net_points(-match[figure], match[error])
    return _by_opponent(title, result, cells)


def _by_opponent(title: str, result: Json, cells: dict[tuple[str, str], str]) -> Table:
    names = [row["name"] for row in result["standings"]]
    return Table(
        [title, *map(str, range(1, len(names) + 1))],
        [[f"{n}. {a}", *(cells.get((a, b), "-") for b in names)] for n, a in enumerate(names, 1)],
    )


def comparison_summary(result: Json) -> list[str | Table]:
    a, b, against, matches = (result[key] for key in ("a", "b", "against", "matches"))
    figure, shown = (
        ("net points a deal", _net_points) if result["ranks"] else ("win rate", _percentage_points)
    )
    difference = shown(result["difference"], result["plus_minus"])
    lines = [f"{a}'s {figure} less {b}'s, against {against}: {difference}."]
    if result["adjusted_difference"] is not None:
        adjusted = shown(result["adjusted_difference"], result["adjusted_plus_minus"])
        lines.append(f"With the luck of the cards taken out: {adjusted}.")
    if result["match_points_difference"] is not None:
        net = _net_points(result["match_points_difference"], result["match_points_plus_minus"])
        lines.append(f"In net match points a game: {net}.")
    games = f"{result['games']:,}"
    played = f"the same {games} deals" if result["ranks"] else f"{games} games, on the same deals"
    table = (_margins_table if result["ranks"] else _rates_table)(matches.values())
    return [*lines, f"Each played {played}. {_terms(result)}", table]


def _percentage_points(difference: float, error: float) -> str:
    return f"{100 * difference:+z.2f} ± {100 * error:.2f} percentage points"


def _rates_table(matches: Iterable[Json]) -> Table:
    rates = ("win_rate", "skunk_rate", "skunked_rate")
    rows = [[match["a"], *(with_interval(match, rate) for rate in rates)] for match in matches]
    return Table(["Player", "wins", "skunks", "is skunked"], rows)


def _margins_table(matches: Iterable[Json]) -> Table:
    def cell(match: Json, name: str) -> str:
        return _net_points(match[name], match["intervals"][name][1] - match[name])

    rows = [[match["a"], *(cell(match, name) for name in MARGINS)] for match in matches]
    return Table(["Net points a deal", "all deals", "as pone", "as dealer"], rows)
