"""What the history keeps of a game besides its moves, so that a list need not replay them."""

from pydantic import BaseModel, model_validator

from crib_agents.table.sitting import PERSON, Sitting
from crib_env.engine.rows import ROLES, SOURCES
from crib_env.game import totals_of


class Summary(BaseModel):
    scores: tuple[int, int]
    over: bool
    skunks: int
    match_points: tuple[int, int]
    points: dict[str, dict[str, tuple[int, int]]]  # By role and source: points, and times counted.

    @model_validator(mode="after")
    def _check_whole(self) -> "Summary":
        if any(self.points.get(role, {}).keys() != set(SOURCES) for role in ROLES):
            raise ValueError("Some of the points are missing.")
        return self

    @classmethod
    def of(cls, sitting: Sitting) -> "Summary":
        game = sitting.game
        by_role = zip(ROLES, totals_of(game)[PERSON].tolist(), strict=True)
        return cls(
            scores=game.scores,
            over=sitting.over,
            skunks=game.skunks,
            match_points=sitting.match_points(),
            points={role: dict(zip(SOURCES, sums, strict=True)) for role, sums in by_role},
        )

    @property
    def won(self) -> bool:
        return self.over and self.scores[0] > self.scores[1]
