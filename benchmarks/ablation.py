"""What each part of the champion adds: it plays copies of itself that each lack one."""

import argparse
from collections.abc import Callable
from copy import copy

from crib_agents import evaluate
from crib_agents.players.shipped import shipped_player
from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.player import ValuePlayer
from crib_env.engine.rows import Array


def without_search(player: ValuePlayer) -> None:
    player.searches = player.slow = False


def without_network(name: str) -> Callable[[ValuePlayer], None]:
    """Its moves are then valued by what can be computed, with no learned remainder."""

    def remove(player: ValuePlayer) -> None:
        weights = player.weights.items()
        player.use_networks({key: part * (not key.startswith(name)) for key, part in weights})

    return remove


def without_board(player: ValuePlayer) -> None:
    """It plays for points, as if the score were always 0-0."""
    informed = copy(player)

    def blind(value_function: Callable[[Array], ActionValues]) -> Callable[[Array], ActionValues]:
        def values_at_start(views: Array) -> ActionValues:
            views = views.copy()
            views["my_score"] = views["opp_score"] = 0
            estimates = value_function(views)
            points = estimates.values[..., POINTS]
            estimates.values[..., CHANCE] = estimates.stakes[:, None] * points
            return estimates

        return values_at_start

    vars(player).update(
        discard_values=blind(informed.discard_values),
        play_values=blind(informed.play_values),
    )


PARTS = {
    "the learned pegging": without_network("pegging"),
    "the learned discard": without_network("discards"),
    "the board": without_board,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="a fifth of it for the search")
    games = parser.parse_args().games
    champion = shipped_player("champion")
    plain = copy(champion)
    without_search(plain)
    # The search builds on the other parts, so each of those is measured without it on both sides.
    matches = [("the search", champion, plain, games // 5)]
    for part, remove in PARTS.items():
        remove(weaker := copy(plain))
        matches.append((part, plain, weaker, games))
    print("| Part | Games | With it, wins against a copy without it |\n|---|---|---|")
    for part, whole, lacking, played in matches:
        result = evaluate(whole, lacking, played, seed=7, adjust=False)
        low, high = result.intervals["win_rate"]
        print(
            f"| {part} | {played:,} | {result.win_rate:.1%} ({low:.1%} to {high:.1%}) |", flush=True
        )


if __name__ == "__main__":
    main()
