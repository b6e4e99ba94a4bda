"""The result of a tournament, as an object and as JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from math import nan
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena import text
from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.results import Result, summarise
from crib_agents.arena.stats.control_variates import without_controls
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

Places = tuple[int, int]  # Among the players: those in seats 0 and 1 of a match.

_RATES = "win_rate", "skunk_rate", "skunked_rate"
_GAME_KEYS = "name", "elo", "elo_interval", "games", *_RATES, "match_points", "model_hash"
_PEGGING_KEYS = "name", "mean_margin", "plus_minus", "games", "model_hash"


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One player's figures, over all its games.

    Whole games are ranked by `elo`, and pegging games by `mean_margin`. The figures of the other
    kind are NaN or empty.
    """

    name: str
    games: int
    model_hash: str | None
    elo: float = nan  # The gap to `heuristic`.
    elo_interval: list[float] = field(default_factory=list)
    win_rate: float = nan
    skunk_rate: float = nan
    skunked_rate: float = nan
    match_points: dict[str, int] = field(default_factory=dict)  # By scoring.
    mean_margin: float = nan  # Net points a deal.
    plus_minus: float = nan  # Half the width of its interval.


@dataclass(frozen=True, kw_only=True, repr=False)
class TournamentResult(Displayed):
    """What `tournament` gives: the players' standings, and the matches behind them."""

    standings: list[Standing]  # Best first.
    gaps: dict[tuple[str, str], Estimate]  # By two names, in the order of the standings.
    failed: dict[str, str]  # By name, why a player was left out.
    matches: list[Result]
    games_per_match: int
    seed: int
    rules: Rules
    ranks: str | None  # If they played the pegging game.
    adjusted: bool  # Whether the luck of the cards was taken out of the ratings and the gaps.
    versions: dict[str, str]
    # These two are not in the JSON, which is the same however the games were come by.
    reused: int = field(compare=False)  # How many of the games had been saved before.
    tallies: dict[str, Tally] = field(compare=False)  # By name, over all a player's games.

    def gap(self, a: str, b: str) -> Estimate:
        """Return how far `a` is above `b`, with a 95% interval: `value`, `low` and `high`.

        It is in Elo, or for the pegging game in net points a deal.
        """
        for name in (a, b):
            check_choice("A player's name", name, [each.name for each in self.standings])
        if (b, a) in self.gaps:
            value, low, high = self.gaps[b, a]
            return Estimate(-value, -high, -low)
        return Estimate(0.0, 0.0, 0.0) if a == b else self.gaps[a, b]

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib tournament --json` prints."""
        keys = _PEGGING_KEYS if self.ranks else _GAME_KEYS
        terms: dict[str, Any] = {"rules": self.rules.as_dict(), "adjusted": self.adjusted}
        return {
            "version": VERSION,
            "standings": [{key: getattr(each, key) for key in keys} for each in self.standings],
            "gaps": [{"a": a, "b": b, **self._gap_json(gap)} for (a, b), gap in self.gaps.items()],
            "failed": [{"name": name, "message": why} for name, why in self.failed.items()],
            "matches": [match.to_dict() for match in self.matches],
            "games_per_match": self.games_per_match,
            "seed": self.seed,
            **({"episode": "pegging", "ranks": self.ranks} if self.ranks else terms),
            "versions": self.versions,
        }

    def _gap_json(self, gap: Estimate) -> dict[str, Any]:
        if self.ranks:
            return {"difference": gap.value, "plus_minus": gap.plus_minus}
        return {"elo": gap.value, "elo_interval": [gap.low, gap.high]}

    def summary(self) -> list[str | Table]:
        return text.tournament_summary(self.to_dict())


class _Ranking(NamedTuple):
    """What the players are ranked by. They are known by their places in the list of players."""

    scores: list[Estimate]
    gap: Callable[[int, int], Estimate]


def rank_players(
    players: Sequence[Player],
    played: Mapping[Places, Iterable[Block]],
    conditions: Conditions,
    failed: dict[str, str],
    reused: int,
) -> TournamentResult:
    """Make the standings from each match's blocks."""
    totals, matches, samples = [Tally(conditions.rules) for _ in players], [], {}
    for (a, b), blocks in played.items():
        tally, pairs, luck = Tally(conditions.rules), [], []
        for block in blocks:
            tally.add(block)
            totals[a].add(block)
            totals[b].add(block.swapped())
            pairs.append(pair_margins(block) if conditions.ranks else block.wins().astype(np.int8))
            luck += [] if block.luck is None else [block.luck]
        samples[a, b] = np.concatenate(pairs)
        if luck:
            samples[a, b] = 2 * without_controls(samples[a, b] / 2, np.concatenate(luck))
        matches.append(summarise((players[a], players[b]), tally, conditions))
    scores, gap = (_by_margin if conditions.ranks else _by_elo)(players, samples)
    names = [player.name for player in players]
    ranked = sorted(range(len(players)), key=lambda place: (-scores[place].value, names[place]))
    return TournamentResult(
        standings=[_standing(players[at], scores[at], totals[at], conditions) for at in ranked],
        gaps={(names[a], names[b]): gap(a, b) for a, b in combinations(ranked, 2)},
        failed=failed,
        matches=matches,
        games_per_match=matches[0].games,
        seed=conditions.seed,
        rules=conditions.rules,
        ranks=conditions.ranks,
        adjusted=conditions.adjust,
        versions=dict(versions()),
        reused=reused,
        tallies={names[place]: totals[place] for place in ranked},
    )


def _by_elo(players: Sequence[Player], wins: dict[Places, Array]) -> _Ranking:
    anchor = next(place for place, player in enumerate(players) if is_heuristic(player))
    ratings = fit_ratings(wins, len(players), anchor)

    def gap(a: int, b: int) -> Estimate:
        # It is rounded, since the order of entry moves the last digits.
        return Estimate(*(round(part, 6) + 0.0 for part in ratings.gap(a, b)))

    return _Ranking([gap(place, anchor) for place in range(len(players))], gap)


def _by_margin(players: Sequence[Player], margins: dict[Places, Array]) -> _Ranking:
    # The matches share their deals, so a player's margins are added up pair by pair.
    sums, opponents = dict[int, Array](), len(players) - 1
    for (a, b), pairs in margins.items():
        sums[a], sums[b] = sums.get(a, 0) + pairs, sums.get(b, 0) - pairs
    scores = [mean_margin(sums[place] / opponents) for place in range(len(players))]
    return _Ranking(scores, lambda a, b: mean_margin((sums[a] - sums[b]) / opponents))


def _standing(player: Player, score: Estimate, tally: Tally, conditions: Conditions) -> Standing:
    standing = partial(Standing, name=player.name, games=tally.games, model_hash=player.sha256)
    if conditions.ranks:
        return standing(mean_margin=score.value, plus_minus=score.plus_minus)
    won = (tally.outcomes.sum(axis=0) + tally.outcomes.sum(axis=1))[RATES["win_rate"]]
    return standing(
        elo=score.value,
        elo_interval=[score.low, score.high],
        win_rate=tally.rate("win_rate").value,
        skunk_rate=tally.rate("skunk_rate").value,
        skunked_rate=tally.rate("skunked_rate").value,
        match_points={scoring: int(won @ worth) for scoring, worth in MATCH_SCORING.items()},
    )
