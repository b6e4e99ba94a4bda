"""The result of a match of the pegging game, as an object and as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crib_agents.arena import wording
from crib_agents.arena.block import Conditions
from crib_agents.arena.result import SIDES, PointsPerDeal, points_per_deal
from crib_agents.arena.statistics import Tally
from crib_agents.players.base import Player
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions

VERSION = 1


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
            *[wording.CUT_SHORT] * self.cut_short,
            f"{self}.",
            wording.pegging_terms(figures),
            wording.margins_table([figures]),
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
