"""The result of a tournament of the pegging game, as an object and as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from crib_agents.arena import wording
from crib_agents.arena.block import Block, Conditions
from crib_agents.arena.pegging_result import PeggingResult, summarise_pegging
from crib_agents.arena.statistics import Estimate, Tally, mean_margin, pair_margins
from crib_agents.players.base import Player
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_env.engine.rows import Array

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class PeggingStanding:
    """`mean_margin` is a player's net points a deal, over all its matches."""

    name: str
    mean_margin: float
    plus_minus: float
    games: int
    model_hash: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class PeggingTournamentResult(Displayed):
    """What `tournament` gives for the pegging game."""

    standings: list[PeggingStanding]  # Best first.
    gaps: dict[tuple[str, str], Estimate]  # By two names, in the order of the standings.
    failed: dict[str, str]  # By name, why a player was left out.
    matches: list[PeggingResult]
    games_per_match: int
    seed: int
    ranks: str
    versions: dict[str, str]
    reused: int = field(compare=False)  # How many games had been saved before. Not in the JSON.

    def to_dict(self) -> dict[str, Any]:
        """What `crib tournament --ranks R --json` prints."""
        return {
            "version": VERSION,
            "episode": "pegging",
            "standings": list(map(asdict, self.standings)),
            "gaps": [
                {"a": a, "b": b, "difference": gap.value, "plus_minus": gap.plus_minus}
                for (a, b), gap in self.gaps.items()
            ],
            "failed": [{"name": name, "message": why} for name, why in self.failed.items()],
            "matches": [match.to_dict() for match in self.matches],
            "games_per_match": self.games_per_match,
            "seed": self.seed,
            "ranks": self.ranks,
            "versions": self.versions,
        }

    def summary(self) -> list[str | Table]:
        figures = self.to_dict()
        return [
            f"{self.games_per_match:,} deals a match. {wording.pegging_terms(figures)}",
            *(f"Failed: {name}" for name in self.failed),
            *wording.pegging_standings_tables(figures),
        ]


def rank_by_margin(
    players: Sequence[Player],
    played: Mapping[tuple[int, int], Iterable[Block]],
    conditions: Conditions,
    failed: dict[str, str],
    reused: int,
) -> PeggingTournamentResult:
    """`played` has each match's blocks, by the places in `players` of its seats 0 and 1."""
    matches, sums = [], dict[int, Array]()  # By player, then pair: the matches share their deals.
    for (a, b), blocks in played.items():
        tally, margins = Tally(conditions.rules), []
        for block in blocks:
            tally.add(block)
            margins.append(pair_margins(block))
        for place, sign in ((a, 1), (b, -1)):
            sums[place] = sums.get(place, 0) + sign * np.concatenate(margins)
        matches.append(summarise_pegging((players[a], players[b]), tally, conditions))
    opponents, names = len(players) - 1, [each.name for each in players]
    means = {place: mean_margin(total / opponents) for place, total in sums.items()}
    ranked = sorted(means, key=lambda place: (-means[place].value, names[place]))
    return PeggingTournamentResult(
        standings=[
            PeggingStanding(
                name=names[place],
                mean_margin=means[place].value,
                plus_minus=means[place].plus_minus,
                games=opponents * matches[0].games,
                model_hash=players[place].sha256,
            )
            for place in ranked
        ],
        gaps={
            (names[a], names[b]): mean_margin((sums[a] - sums[b]) / opponents)
            for a, b in combinations(ranked, 2)
        },
        failed=failed,
        matches=matches,
        games_per_match=matches[0].games,
        seed=conditions.seed,
        ranks=matches[0].ranks,
        versions=dict(versions()),
        reused=reused,
    )
