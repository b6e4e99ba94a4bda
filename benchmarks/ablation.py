"""What each part of the champion adds: it plays copies of itself that each lack one."""

import argparse
from collections.abc import Callable

import numpy as np

from crib_agents import evaluate
from crib_agents.players.base import Player
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.shipped import coach
from crib_env import Rules
from crib_env.engine.rows import Array


class Misinformed(Player):
    """The player, with its views changed before it sees them."""

    def __init__(self, player: Player, **fields: int) -> None:
        self.name, self.slow, self._player, self._fields = "misinformed", True, player, fields

    def moves(self, views: Array) -> Array:
        views = views.copy()
        for name, value in self._fields.items():
            views[name] = value
        return self._player.moves(views)


def changed(change: Callable[[Contents], Contents]) -> BlueprintPlayer:
    return BlueprintPlayer(change(coach().contents))


def all_hands_peg_alike(contents: Contents) -> Contents:
    keeps = contents.deal_counts.keeps.sum(axis=1)
    usual = np.einsum("rh,rhtxy->rtxy", keeps / keeps.sum(axis=1)[:, None], contents.pegging_table)
    alike = np.broadcast_to(usual[:, None].round(), contents.pegging_table.shape)
    return contents._replace(pegging_table=np.ascontiguousarray(alike, np.uint16))


def random_throws(contents: Contents) -> Contents:
    return contents._replace(
        deal_counts=contents.deal_counts._replace(throws=0 * contents.deal_counts.throws)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="a fifth of it with the search")
    games, champion = parser.parse_args().games, coach()
    plain = champion.without_search()
    # The discard does not depend on the search, so its parts are measured without it.
    matches = [
        ("the search", champion, plain, games // 5),
        ("the board", champion, Misinformed(champion, my_score=0, opp_score=0), games // 5),
        ("each hand's pegging", plain, changed(all_hands_peg_alike).without_search(), games),
        ("real throws", plain, changed(random_throws).without_search(), games),
    ]
    print("| Part | Games | With it, wins against a copy without it |\n|---|---|---|")
    for part, whole, lacking, played in matches:
        result = evaluate(whole, lacking, played, seed=7, adjust=False)
        low, high = result.intervals["win_rate"]
        rate = f"{result.win_rate:.1%} ({low:.1%} to {high:.1%})"
        print(f"| {part} | {played:,} | {rate} |", flush=True)

    print("\n| Scoring | Games | Net match points a game, against a copy that is not told |")
    print("|---|---|---|")
    for scoring in ("acc", "casual"):
        untold, rules = Misinformed(champion, scoring=0), Rules(scoring=scoring)
        figures = evaluate(champion, untold, games, 7, rules, adjust=False).to_dict()
        net = f"{figures['net_match_points']:+.4f} ± {figures['match_points_plus_minus']:.4f}"
        print(f"| `{scoring}` | {games:,} | {net} |", flush=True)


if __name__ == "__main__":
    main()
