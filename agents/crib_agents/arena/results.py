"""The result of a match, as an object and as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crib_agents.arena import text
from crib_agents.arena.play import Conditions
from crib_agents.arena.stats.intervals import RATES, Tally
from crib_agents.players.base import Player
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions
from crib_env.engine.rows import ROLES, SOURCES
from crib_env.rules import Rules

VERSION = 1
SIDES = ("a", "b")

PointsPerDeal = dict[str, dict[str, dict[str, float | None]]]  # By side, role and phase.


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Displayed):
    """What `evaluate` gives: a match between players A and B.

    Rates are from A's side. `skunk_rate` and `skunked_rate` include double skunks.
    """

    a: str
    b: str
    games: int
    win_rate: float
    plus_minus: float  # Half the width of its interval.
    adjusted_win_rate: float | None  # With the luck of the cards taken out, if that was asked.
    adjusted_plus_minus: float | None
    adjusted_interval: list[float] | None = None
    skunk_rate: float
    double_skunk_rate: float
    loss_rate: float
    skunked_rate: float
    double_skunked_rate: float
    mean_margin: float
    # A's match points less B's, a game. Without a scoring these two are not in the JSON.
    net_match_points: float | None = None
    match_points_plus_minus: float | None = None
    intervals: dict[str, list[float]]  # By the name of a figure above: [low, high].
    first_dealer: dict[str, dict[str, Any]]  # By "a" and "b": the rates, and their intervals.
    points_per_deal: PointsPerDeal
    seed: int
    rules: Rules
    model_hashes: dict[str, str | None]
    versions: dict[str, str]
    sprt: dict[str, Any] | None = None
    precision: dict[str, Any] | None = None
    cut_short: bool = False  # By a player's failure, or by Ctrl-C.
    # These two are not in the JSON.
    errors: list[str] = field(default_factory=list)  # Of a player, or of writing a file.
    margins: list[int] = field(default_factory=list)  # Games, by A's margin, from -121.

    def to_dict(self) -> dict[str, Any]:
        """What `crib eval --json` prints."""
        figures = asdict(self)
        del figures["errors"], figures["margins"]
        if not self.rules.scoring:
            del figures["net_match_points"], figures["match_points_plus_minus"]
        return {"version": VERSION, **figures, "rules": self.rules.as_dict()}

    def summary(self) -> list[str | Table]:
        figures = self.to_dict()
        lines = [*text.ending_lines(figures), f"{self}.", *text.match_lines(figures)]
        return [*lines, *text.match_tables(figures)]

    def __str__(self) -> str:
        low, high = self.intervals["win_rate"]
        return (
            f"{self.a} won {self.win_rate:.2%} of {self.games:,} games against {self.b} "
            f"(95% interval {low:.2%} to {high:.2%})"
        )


def summarise(players: tuple[Player, Player], tally: Tally, seed: int) -> Result:
    rates, margin = _rates(tally, None), tally.margin()
    rates["intervals"]["mean_margin"] = [margin.low, margin.high]
    adjusted, net = tally.adjusted(), tally.net_match_points()
    if net:
        rates["intervals"]["net_match_points"] = [net.low, net.high]
    return Result(
        a=players[0].name,
        b=players[1].name,
        games=tally.games,
        plus_minus=tally.rate("win_rate").plus_minus,
        adjusted_win_rate=adjusted.value if adjusted else None,
        adjusted_plus_minus=adjusted.plus_minus if adjusted else None,
        adjusted_interval=[adjusted.low, adjusted.high] if adjusted else None,
        mean_margin=margin.value,
        net_match_points=net.value if net else None,
        match_points_plus_minus=net.plus_minus if net else None,
        **rates,
        first_dealer={side: _rates(tally, seat) for seat, side in enumerate(SIDES)},
        points_per_deal=points_per_deal(tally),
        seed=seed,
        rules=tally.rules,
        model_hashes={side: player.sha256 for side, player in zip(SIDES, players, strict=True)},
        versions=dict(versions()),
        margins=tally.game_margins.tolist(),
    )


def _rates(tally: Tally, first_dealer: int | None) -> dict[str, Any]:
    rates = {name: tally.rate(name, first_dealer) for name in RATES}
    intervals = {name: [rate.low, rate.high] for name, rate in rates.items()}
    return {name: rate.value for name, rate in rates.items()} | {"intervals": intervals}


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


@dataclass(frozen=True, kw_only=True, repr=False)
class PeggingResult(Displayed):
    """What `evaluate` gives for the pegging game.

    Margins are A's pegging points less B's, a deal. A game is one deal.
    """

    a: str
    b: str
    ranks: str
    games: int
    mean_margin: float
    plus_minus: float  # Half the width of its interval.
    margin_as_pone: float
    margin_as_dealer: float
    intervals: dict[str, list[float]]  # By the name of a margin: [low, high].
    points_per_deal: PointsPerDeal
    seed: int
    model_hashes: dict[str, str | None]
    versions: dict[str, str]
    cut_short: bool = False  # By a player's failure, or by Ctrl-C.
    errors: list[str] = field(default_factory=list)  # As for a `Result`, and not in the JSON.

    def to_dict(self) -> dict[str, Any]:
        """What `crib eval --ranks R --json` prints."""
        figures = asdict(self)
        del figures["errors"]
        return {"version": VERSION, "episode": "pegging", **figures}

    def summary(self) -> list[str | Table]:
        figures = self.to_dict()
        return [
            *[text.CUT_SHORT] * self.cut_short,
            f"{self}.",
            text.pegging_terms(figures),
            text.margins_table([figures]),
        ]

    def __str__(self) -> str:
        low, high = self.intervals["mean_margin"]
        return (
            f"{self.a} netted {self.mean_margin:+z.3f} points a deal in {self.games:,} deals "
            f"against {self.b} (95% interval {low:+z.3f} to {high:+z.3f})"
        )


def summarise_pegging(
    players: tuple[Player, Player], tally: Tally, conditions: Conditions
) -> PeggingResult:
    assert conditions.ranks
    margins = {
        "mean_margin": tally.margin(),
        "margin_as_pone": tally.margin(first_dealer=1),
        "margin_as_dealer": tally.margin(first_dealer=0),
    }
    return PeggingResult(
        a=players[0].name,
        b=players[1].name,
        ranks=conditions.ranks,
        games=tally.games,
        mean_margin=margins["mean_margin"].value,
        plus_minus=margins["mean_margin"].plus_minus,
        margin_as_pone=margins["margin_as_pone"].value,
        margin_as_dealer=margins["margin_as_dealer"].value,
        intervals={name: [margin.low, margin.high] for name, margin in margins.items()},
        points_per_deal=points_per_deal(tally),
        seed=conditions.seed,
        model_hashes={side: player.sha256 for side, player in zip(SIDES, players, strict=True)},
        versions=dict(versions()),
    )
