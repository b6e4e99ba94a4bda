"""What each part of the champion adds: it plays copies of itself that each lack one."""

import argparse

from crib_agents import evaluate
from crib_agents.players.formats.model_file import MODEL_NAME, read_model
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.beliefs import ValueFunction
from crib_agents.players.value.player import ValuePlayer
from crib_env.engine.rows import Array


def without_network(player: ValuePlayer, name: str) -> ValuePlayer:
    """Its moves are then valued by what can be computed, with no learned remainder."""
    weights = player.weights.items()
    return player.with_networks({key: part * (not key.startswith(name)) for key, part in weights})


class WithoutBoard(ValuePlayer):
    """It plays for points, as if the score were always 0-0."""

    def discard_values(self, views: Array) -> ActionValues:
        return values_at_start(super().discard_values, views)

    def play_values(self, views: Array) -> ActionValues:
        return values_at_start(super().play_values, views)


def values_at_start(value_function: ValueFunction, views: Array) -> ActionValues:
    views = views.copy()
    views["my_score"] = views["opp_score"] = 0
    estimates = value_function(views)
    estimates.values[..., CHANCE] = estimates.stakes[:, None] * estimates.values[..., POINTS]
    return estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="a fifth of it for the search")
    games = parser.parse_args().games
    champion = shipped_player("champion")
    plain, blind = (
        champion.without_search(),
        WithoutBoard(read_model(SHIPPED["champion"] / MODEL_NAME)[0]),
    )
    # The search builds on the other parts, so each of those is measured without it on both sides.
    matches = [
        ("the search", champion, plain, games // 5),
        ("the learned pegging", plain, without_network(plain, "pegging"), games),
        ("the learned discard", plain, without_network(plain, "discards"), games),
        ("the board", plain, blind.without_search(), games),
    ]
    print("| Part | Games | With it, wins against a copy without it |\n|---|---|---|")
    for part, whole, lacking, played in matches:
        result = evaluate(whole, lacking, played, seed=7, adjust=False)
        low, high = result.intervals["win_rate"]
        print(
            f"| {part} | {played:,} | {result.win_rate:.1%} ({low:.1%} to {high:.1%}) |", flush=True
        )


if __name__ == "__main__":
    main()
