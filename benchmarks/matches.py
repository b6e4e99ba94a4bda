"""Long matches between the baselines, and of the champion against each of some opponents."""

import argparse
from collections.abc import Iterator

from crib_agents import evaluate
from late_games import late_games
from manual import Row, Table, parse, percent, wins

BASELINES = Table("results.md", "baselines", ["Match", "Games", "How often", "Rate"])
CHAMPION = Table("champion.md", "matches", ["Opponent", "Games", "It wins, with the 95% interval"])
OPPONENTS = {"champion-v3": 30_000, "zero-v1": 6_000}
SEED, CHAMPION_SEED = 1, 2  # The champion was changed after matches on seed 1.


def baselines(games: int | None) -> Iterator[Row]:
    match = evaluate("heuristic", "greedy", games or 2_000_000, SEED, adjust=True)
    assert match.adjusted_win_rate is not None and match.adjusted_plus_minus is not None
    adjusted = f"{match.adjusted_win_rate:.2%} ± {100 * match.adjusted_plus_minus:.2f}"
    terms = "`heuristic` against `greedy`", f"{match.games:,}"
    yield [*terms, "`heuristic` wins", wins(match)]
    yield [*terms, "`heuristic` wins, with the luck taken out", adjusted]

    match = evaluate("heuristic", "heuristic", games or 200_000, SEED)
    terms, dealer = ("`heuristic` against itself", f"{match.games:,}"), match.first_dealer["a"]
    dealer_wins = percent(dealer["win_rate"], dealer["intervals"]["win_rate"])
    skunked = percent(match.skunked_rate, match.intervals["skunked_rate"])
    yield [*terms, "The first dealer wins", dealer_wins]
    yield [*terms, "Each side is skunked", skunked]


def champion(games: int | None) -> Iterator[Row]:
    for name, standard in OPPONENTS.items():
        match = evaluate("champion", name, games or standard, CHAMPION_SEED, adjust=False)
        yield [f"`{name}`", f"{match.games:,}", wins(match)]
    late, won = late_games("champion", "champion-v3", games or 34_000, CHAMPION_SEED)
    yield ["`champion-v3`, with both on 108 or more", f"{late:,}", won]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, help="in every match")
    asked = parse(parser)
    BASELINES.publish(baselines(asked.games), asked.write)
    CHAMPION.publish(champion(asked.games), asked.write)


if __name__ == "__main__":
    main()
