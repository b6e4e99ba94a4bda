"""The standard measurement of a player: fixed opponents, deals and sizes, under a version."""

import logging
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from crib_agents.arena.evaluate import evaluate
from crib_agents.arena.results import Result
from crib_agents.arena.text import with_interval
from crib_agents.best_response.exploitability import Exploitability, exploitability
from crib_agents.players import MOVE_TIME, TIME_LIMIT
from crib_agents.players.copies import load_contestant
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions

VERSION = 1  # Of the JSON.


@dataclass(frozen=True)
class BenchmarkProtocol:
    """The opponents, sizes and seed of a score card.

    A released protocol is never edited, since papers quote it. A change takes a new name.
    """

    name: str
    games: dict[str, int]  # By opponent, each of which is frozen.
    hands: int  # For the exploitability.
    seed: int


PROTOCOL = BenchmarkProtocol(
    "crib-benchmark-v1",
    {"greedy": 2_000, "heuristic": 10_000, "champion-v2": 4_000},
    6_000,
    1_000_001,
)


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoreCard(Displayed):
    """A player's matches and exploitability under a protocol, as `benchmark` returns them."""

    protocol: str
    player: str
    matches: dict[str, Result]  # By opponent.
    exploitability: Exploitability

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib benchmark --json` prints."""
        return {
            "version": VERSION,
            "protocol": self.protocol,
            "player": self.player,
            "model_hash": self.exploitability.model_hash,
            "matches": {name: match.to_dict() for name, match in self.matches.items()},
            "exploitability": self.exploitability.to_dict(),
            "versions": versions(),
        }

    def summary(self) -> list[str | Table]:
        figures, found = self.to_dict(), self.exploitability
        rates = ("win_rate", "skunk_rate", "skunked_rate")
        rows = [
            [name, f"{match['games']:,}", *(with_interval(match, rate) for rate in rates)]
            for name, match in figures["matches"].items()
        ]
        sampled = ""
        if found.samples:
            sampled = f" It only gives moves, so it was sampled {found.samples}×."
        model = f" Its model's SHA-256 begins {found.model_hash:.12}." if found.model_hash else ""
        return [
            f"{self.player} under {self.protocol}, by crib-env {figures['versions']['crib-env']}. "
            f"Intervals are 95%.{model}",
            Table(["Opponent", "games", "wins", "skunks", "is skunked"], rows),
            f"\nIts exploitability in the play is at least {found.realised:z.3f} ± "
            f"{found.realised_plus_minus:.3f} points a deal, which a best response won in "
            f"{found.deals:,} deals.{sampled}",
        ]


def benchmark(
    player: object,
    *,
    time_limit: float | None = TIME_LIMIT,
    move_time: float = MOVE_TIME,
    workers: int | None = None,
) -> ScoreCard:
    """Measure a player's score card.

    No argument changes its figures, so any two cards can be compared.
    """
    notices, protocol, matches = logging.getLogger("crib_env"), PROTOCOL, {}
    with closing(load_contestant(player, move_time, copies=1)) as judged:
        notices.info("Finding the best response to %s.", judged.name)
        found = exploitability(
            judged, hands=protocol.hands, seed=protocol.seed, time_limit=time_limit, workers=workers
        )
        for name, games in protocol.games.items():
            notices.info("Playing %s.", name)
            matches[name] = evaluate(
                judged, name, games, protocol.seed, adjust=False, workers=workers
            )
    return ScoreCard(
        protocol=protocol.name, player=judged.name, matches=matches, exploitability=found
    )
