from typing import Annotated, Any

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    Stinkhole,
    Target,
    print_json,
    print_table,
    prints_to_stderr,
    progress_bar,
    with_interval,
)
from crib_env.rules import FULL_BOARD, Rules

_ROWS = {
    "A wins": "win_rate",
    "A skunks B": "skunk_rate",
    "A double skunks": "double_skunk_rate",
    "B wins": "loss_rate",
    "B skunks A": "skunked_rate",
    "B double skunks": "double_skunked_rate",
}


def evaluate(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    games: Annotated[int, typer.Option(help="An odd number is rounded up.")] = 20_000,
    seed: Annotated[int, typer.Option(help="Fixes the deals.")] = 0,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    workers: Annotated[int | None, typer.Option(help="Threads; by default one a core.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a match: each sequence of deals twice, with the seats swapped."""
    from crib_agents.arena.match import play_match
    from crib_agents.players.names import load_player

    rules = Rules(target, stinkhole)
    with prints_to_stderr(), progress_bar() as bar:
        players, task = (load_player(a), load_player(b)), bar.add_task("games", total=games)
        result = play_match(
            players,
            games,
            seed,
            rules,
            workers,
            watch=lambda t: bar.update(task, completed=t.games),
        )
    if as_json:
        print_json(result.to_dict())
    else:
        print(f"{result}.")
        _print_details(result.to_dict())


def _print_details(result: dict[str, Any]) -> None:
    low, high = result["intervals"]["mean_margin"]
    print(f"A is {result['a']} and B is {result['b']}. Intervals are 95%; seed {result['seed']}.")
    print(f"Mean margin for A: {result['mean_margin']:+.2f} points ({low:+.2f} to {high:+.2f}).")
    splits = (result, *result["first_dealer"].values())
    print_table(
        ("", "all games", "A dealt first", "B dealt first"),
        ([label, *(with_interval(part, name) for part in splits)] for label, name in _ROWS.items()),
    )
    print_table(
        ("Points per deal", "pegging", "hand", "crib"),
        (
            [
                f"{side.upper()} as {role}",
                *("-" if p is None else f"{p:.2f}" for p in means.values()),
            ]
            for side, roles in result["points_per_deal"].items()
            for role, means in roles.items()
        ),
    )
