"""What each part of the champion adds: it plays copies of itself that each lack one."""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

from crib_agents import evaluate
from crib_agents.players.base import Player
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.shipped import blueprint_player
from crib_env import Rules
from crib_env.engine.rows import Array
from manual import Row, Table, parse, signed, wins

PARTS = Table("champion.md", "parts", ["Part", "Games", "With it, wins against a copy without it"])
SCORINGS = Table(
    "champion.md", "scorings", ["Scoring", "Games", "Its match points a game, less the copy's"]
)
_CHAMPION = blueprint_player("champion-v3")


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
    return BlueprintPlayer(change(_CHAMPION.contents))


def all_hands_peg_alike(contents: Contents) -> Contents:
    keeps = contents.deal_counts.keeps.sum(axis=1)
    usual = np.einsum("rh,rhtxy->rtxy", keeps / keeps.sum(axis=1)[:, None], contents.pegging_table)
    alike = np.broadcast_to(usual[:, None].round(), contents.pegging_table.shape)
    return contents._replace(pegging_table=np.ascontiguousarray(alike, np.uint16))


def random_throws(contents: Contents) -> Contents:
    return contents._replace(
        deal_counts=contents.deal_counts._replace(throws=0 * contents.deal_counts.throws)
    )


def parts(games: int) -> Iterator[Row]:
    champion, plain = _CHAMPION, _CHAMPION.without_search()
    no_board = Misinformed(champion, my_score=0, opp_score=0)
    # The discard does not depend on the search, so its parts are measured without it.
    matches = [
        ("The search", champion, plain, games // 5),
        ("The board, against a copy that always sees 0–0", champion, no_board, games // 5),
        ("What each kept hand pegs", plain, changed(all_hands_peg_alike).without_search(), games),
        ("What opponents really throw", plain, changed(random_throws).without_search(), games),
    ]
    for part, whole, lacking, played in matches:
        yield [part, f"{played:,}", wins(evaluate(whole, lacking, played, 7, adjust=False), 1)]


def scorings(games: int) -> Iterator[Row]:
    for scoring in ("acc", "casual"):
        untold, rules = (Misinformed(_CHAMPION, scoring=0), Rules(scoring=scoring))
        figures = evaluate(_CHAMPION, untold, games, 7, rules, adjust=False).to_dict()
        net = f"{signed(figures['net_match_points'], 3)} ± {figures['match_points_plus_minus']:.3f}"
        yield [f"`{scoring}`", f"{games:,}", net]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="a fifth of it with the search")
    asked = parse(parser)
    PARTS.publish(parts(asked.games), asked.write)
    SCORINGS.publish(scorings(asked.games), asked.write)


if __name__ == "__main__":
    main()
