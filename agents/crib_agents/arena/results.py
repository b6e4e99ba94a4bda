"""The result of a match, as an object and as JSON."""

from dataclasses import asdict, dataclass, field
from math import nan
from typing import Any

from crib_agents.arena import text
from crib_agents.arena.play import Conditions
from crib_agents.arena.stats.intervals import RATES, Estimate, Tally
from crib_agents.players.base import Player
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_env.engine.rows import ROLES, SOURCES
from crib_env.rules import Rules

VERSION = 1
SIDES = ("a", "b")

PointsPerDeal = dict[str, dict[str, dict[str, float | None]]]  # By side, role and phase.

_PEGGING_KEYS = (
    *("version", "a", "b", "ranks", "games", "plus_minus", *text.MARGINS, "intervals"),
    *("points_per_deal", "seed", "model_hashes", "versions", "cut_short"),
)
_NOT_GAME_KEYS = "ranks", "margin_as_pone", "margin_as_dealer", "errors", "margins"


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Displayed):
    """What `evaluate` gives: a match between players A and B.

    Figures are from A's side. `skunk_rate` and `skunked_rate` include double skunks.

    With `ranks` it is a match of the pegging game, where a game is one deal and the margins are
    in pegging points. Nobody wins such a game, so the rates are NaN, and are not in its JSON.
    """

    a: str
    b: str
    ranks: str | None = None
    games: int
    win_rate: float = nan
    plus_minus: float  # Half the interval of the win rate; in the pegging game, of the margin.
    adjusted_win_rate: float | None = None  # With the luck of the cards taken out, if asked.
    adjusted_plus_minus: float | None = None
    adjusted_interval: list[float] | None = None
    skunk_rate: float = nan
    double_skunk_rate: float = nan
    loss_rate: float = nan
    skunked_rate: float = nan
    double_skunked_rate: float = nan
    mean_margin: float
    margin_as_pone: float = nan  # Only in the pegging game.
    margin_as_dealer: float = nan  # Only in the pegging game.
    net_match_points: float | None = None  # A's match points less B's, a game, with a scoring.
    match_points_plus_minus: float | None = None
    intervals: dict[str, list[float]]  # By the name of a figure above: [low, high].
    # By "a" and "b": the rates in the games that this side dealt first, and their intervals.
    first_dealer: dict[str, dict[str, Any]] = field(default_factory=dict)
    points_per_deal: PointsPerDeal
    seed: int
    rules: Rules
    scores: str | None = None  # Where every game began, like "112-118*", if not at 0-0.
    model_hashes: dict[str, str | None]
    versions: dict[str, str]
    sprt: dict[str, Any] | None = None
    precision: dict[str, Any] | None = None
    cut_short: bool = False  # By a player's failure, or by Ctrl-C.
    errors: list[str] = field(default_factory=list)  # Of a player or a file. Not in the JSON.
    margins: list[int] = field(default_factory=list)  # Games, by A's margin from -121.

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib eval --json` prints."""
        figures = {"version": VERSION, **asdict(self)}
        if self.ranks:
            return {"episode": "pegging"} | {key: figures[key] for key in _PEGGING_KEYS}
        return {key: value for key, value in figures.items() if key not in _NOT_GAME_KEYS}

    def summary(self) -> list[str | Table]:
        return text.match_summary(self.to_dict())

    def __str__(self) -> str:
        return text.headline(self.to_dict())


def summarise(players: tuple[Player, Player], tally: Tally, conditions: Conditions) -> Result:
    estimates = {} if conditions.ranks else {name: tally.rate(name) for name in RATES}
    estimates["mean_margin"] = tally.margin()
    if conditions.ranks:
        estimates["margin_as_pone"] = tally.margin(first_dealer=1)
        estimates["margin_as_dealer"] = tally.margin(first_dealer=0)
    if net := tally.net_match_points():
        estimates["net_match_points"] = net
    first_dealer = {
        side: _with_intervals({name: tally.rate(name, seat) for name in RATES})
        for seat, side in enumerate(() if conditions.ranks else SIDES)
    }
    adjusted = tally.adjusted()
    return Result(
        a=players[0].name,
        b=players[1].name,
        ranks=conditions.ranks,
        games=tally.games,
        **_with_intervals(estimates),
        plus_minus=estimates["mean_margin" if conditions.ranks else "win_rate"].plus_minus,
        adjusted_win_rate=adjusted.value if adjusted else None,
        adjusted_plus_minus=adjusted.plus_minus if adjusted else None,
        adjusted_interval=[adjusted.low, adjusted.high] if adjusted else None,
        match_points_plus_minus=net.plus_minus if net else None,
        first_dealer=first_dealer,
        points_per_deal=points_per_deal(tally),
        seed=conditions.seed,
        rules=tally.rules,
        scores=str(conditions.start) if conditions.start else None,
        model_hashes={side: player.sha256 for side, player in zip(SIDES, players, strict=True)},
        versions=dict(versions()),
        margins=tally.game_margins.tolist(),
    )


def _with_intervals(estimates: dict[str, Estimate]) -> dict[str, Any]:
    intervals = {name: [each.low, each.high] for name, each in estimates.items()}
    return {name: each.value for name, each in estimates.items()} | {"intervals": intervals}


def points_per_deal(tally: Tally) -> PointsPerDeal:
    return {side: _by_role(tally, seat) for seat, side in enumerate(SIDES)}


def _by_role(tally: Tally, seat: int) -> dict[str, dict[str, float | None]]:
    return {
        role: {
            phase: points / times if times else None
            for phase, (points, times) in zip(SOURCES, by_phase, strict=True)
            if (role, phase) != ("pone", "crib")
        }
        for role, by_phase in zip(ROLES, tally.points[seat].tolist(), strict=True)
    }
