"""Results' JSON as words and tables, the same in the terminal and on a page."""

from typing import Any

from crib_agents.support.display import Table

Json = dict[str, Any]

_OUTCOMES = {
    "A wins": "win_rate",
    "A skunks B": "skunk_rate",
    "A double skunks": "double_skunk_rate",
    "B wins": "loss_rate",
    "B skunks A": "skunked_rate",
    "B double skunks": "double_skunked_rate",
}


def with_interval(figures: Json, name: str) -> str:
    low, high = figures["intervals"][name]
    return f"{figures[name]:.2%} ({100 * low:.2f}–{100 * high:.2f})"


def terms(result: Json) -> str:
    rules = result["rules"]
    stinkhole = " with stinkhole" * rules["stinkhole"]
    return f"Games to {rules['target']}{stinkhole}; seed {result['seed']}; intervals are 95%."


def match_lines(match: Json) -> list[str]:
    lines, (low, high) = [], match["intervals"]["mean_margin"]
    if (adjusted := match["adjusted_win_rate"]) is not None:
        error = 100 * match["adjusted_plus_minus"]
        lines.append(f"With the luck of the cards taken out: {adjusted:.2%} ± {error:.2f}.")
    return [
        *lines,
        f"A is {match['a']} and B is {match['b']}. {terms(match)}",
        f"Mean margin for A: {match['mean_margin']:+.2f} points ({low:+.2f} to {high:+.2f}).",
    ]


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
        f"{result['games_per_match']:,} games a match, all on the same deals. {terms(result)} "
        "Elo is 0 for heuristic. Match points score a win, a skunk and a double skunk as "
        "1-1-1 (games), 2-3-3 (acc) or 1-2-3 (casual)."
    )


def standings(result: Json) -> Table:
    rows = [
        [
            f"{place}. {row['name']}",
            f"{row['elo']:+.0f} ± {row['elo_interval'][1] - row['elo']:.0f}",
            f"{row['win_rate']:.1%}",
            f"{row['skunk_rate']:.1%}",
            *(f"{points:,}" for points in row["match_points"].values()),
        ]
        for place, row in enumerate(result["standings"], 1)
    ]
    return Table(["Player", "Elo", "wins", "skunks", "games", "acc", "casual"], rows)


def head_to_head(result: Json) -> dict[tuple[str, str], tuple[float, float]]:
    """By a player's name and its opponent's: how often it won, and how often it skunked."""
    cells = {}
    for match in result["matches"]:
        cells[match["a"], match["b"]] = match["win_rate"], match["skunk_rate"]
        cells[match["b"], match["a"]] = match["loss_rate"], match["skunked_rate"]
    return cells


def cross_table(result: Json) -> Table:
    names = [row["name"] for row in result["standings"]]
    cells = {
        pair: f"{100 * won:.1f} ({100 * skunked:.1f})"
        for pair, (won, skunked) in head_to_head(result).items()
    }
    return Table(
        ["% wins (skunks) against", *map(str, range(1, len(names) + 1))],
        [[f"{n}. {a}", *(cells.get((a, b), "-") for b in names)] for n, a in enumerate(names, 1)],
    )
