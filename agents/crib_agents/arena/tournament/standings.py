"""The result of a tournament, as an object and as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from crib_agents.arena import text
from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.results import PeggingResult, Result, summarise, summarise_pegging
from crib_agents.arena.stats.intervals import RATES, Estimate, Tally, mean_margin, pair_margins
from crib_agents.arena.stats.ratings import fit_ratings
from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_env.engine.rows import Array
from crib_env.errors import check_choice
from crib_env.rules import MATCH_SCORING, Rules

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One player's figures, over all its games. Its Elo is the gap to `heuristic`."""

    name: str
    elo: float
    elo_interval: list[float]
    games: int
    win_rate: float
    skunk_rate: float
    skunked_rate: float
    match_points: dict[str, int]  # By scoring.
    model_hash: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class TournamentResult(Displayed):
    """What `tournament` gives: each player's rating, and the matches behind it."""

    standings: list[Standing]  # Best first.
    gaps: dict[tuple[str, str], Estimate]  # By two names, in the order of the standings.
    failed: dict[str, str]  # By name, why a player was left out.
    matches: list[Result]
    games_per_match: int
    seed: int
    rules: Rules
    versions: dict[str, str]
    # These two are not in the JSON, which is the same however the games were come by.
    reused: int = field(compare=False)  # How many of the games had been saved before.
    tallies: dict[str, Tally] = field(compare=False)  # By name, over all a player's games.

    def gap(self, a: str, b: str) -> Estimate:
        """How far `a` is above `b` in Elo, with a 95% interval: `value`, `low` and `high`."""
        for name in (a, b):
            check_choice("A player's name", name, [each.name for each in self.standings])
        if (b, a) in self.gaps:
            value, low, high = self.gaps[b, a]
            return Estimate(-value, -high, -low)
        return Estimate(0.0, 0.0, 0.0) if a == b else self.gaps[a, b]

    def to_dict(self) -> dict[str, Any]:
        """What `crib tournament --json` prints."""
        return {
            "version": VERSION,
            "standings": list(map(asdict, self.standings)),
            "gaps": [
                {"a": a, "b": b, "elo": gap.value, "elo_interval": [gap.low, gap.high]}
                for (a, b), gap in self.gaps.items()
            ],
            "failed": [{"name": name, "message": why} for name, why in self.failed.items()],
            "matches": [match.to_dict() for match in self.matches],
            "games_per_match": self.games_per_match,
            "seed": self.seed,
            "rules": self.rules.as_dict(),
            "versions": self.versions,
        }

    def summary(self) -> list[str | Table]:
        figures = self.to_dict()
        return [
            text.tournament_line(figures),
            *(f"Failed: {name}" for name in self.failed),
            text.standings_table(figures),
            text.cross_table(figures),
            text.gap_table(figures),
            *([text.match_points_table(figures)] if self.rules.scoring else []),
        ]


def rate_players(
    players: Sequence[Player],
    played: Mapping[tuple[int, int], Iterable[Block]],
    conditions: Conditions,
    failed: dict[str, str],
    reused: int,
) -> TournamentResult:
    """`played` has each match's blocks, by the places in `players` of its seats 0 and 1."""
    totals, matches, wins = [Tally(conditions.rules) for _ in players], [], {}
    for (a, b), blocks in played.items():
        tally, won = Tally(conditions.rules), []
        for block in blocks:
            tally.add(block)
            totals[a].add(block)
            totals[b].add(block.swapped())
            won.append(block.wins().astype(np.int8))
        wins[a, b] = np.concatenate(won)
        matches.append(summarise((players[a], players[b]), tally, conditions.seed))
    anchor = next(place for place, player in enumerate(players) if is_heuristic(player))
    ratings, names = fit_ratings(wins, len(players), anchor), [each.name for each in players]

    def gap(a: int, b: int) -> Estimate:
        """Rounded, since the order of entry moves the last digits."""
        return Estimate(*(round(part, 6) + 0.0 for part in ratings.gap(a, b)))

    ranked = sorted(range(len(players)), key=lambda place: (-gap(place, anchor)[0], names[place]))
    return TournamentResult(
        standings=[_standing(players[each], gap(each, anchor), totals[each]) for each in ranked],
        gaps={(names[a], names[b]): gap(a, b) for a, b in combinations(ranked, 2)},
        failed=failed,
        matches=matches,
        games_per_match=matches[0].games,
        seed=conditions.seed,
        rules=conditions.rules,
        versions=dict(versions()),
        reused=reused,
        tallies={names[place]: totals[place] for place in ranked},
    )


def _standing(player: Player, rating: Estimate, tally: Tally) -> Standing:
    won = (tally.outcomes.sum(axis=0) + tally.outcomes.sum(axis=1))[RATES["win_rate"]]
    return Standing(
        name=player.name,
        elo=rating.value,
        elo_interval=[rating.low, rating.high],
        games=tally.games,
        win_rate=tally.rate("win_rate").value,
        skunk_rate=tally.rate("skunk_rate").value,
        skunked_rate=tally.rate("skunked_rate").value,
        match_points={scoring: int(won @ worth) for scoring, worth in MATCH_SCORING.items()},
        model_hash=player.sha256,
    )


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
            f"{self.games_per_match:,} deals a match. {text.pegging_terms(figures)}",
            *(f"Failed: {name}" for name in self.failed),
            *text.pegging_standings_tables(figures),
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
