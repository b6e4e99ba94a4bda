"""What a choice cost, judged by what its player could see, and the grade for that."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, model_validator

from crib_agents.players.advice import Option
from crib_agents.players.shipped import coach
from crib_env.rules import MATCH_SCORING
from crib_env.view import View

GRADES = ("best", "good", "inaccuracy", "mistake", "blunder")
ERRORS = GRADES[2:]
_PHASES = {"discard": "discards", "peg": "play"}
# Below the least of these, the coach cannot tell two moves apart.
LEAST_COSTS = {"blunder": 0.04, "mistake": 0.02, "inaccuracy": 0.007, "good": 0.001}
_LEAST_STAKE = 0.0005


@dataclass(frozen=True)
class Graded:
    """A move and its grade. `cost` is what it gives up beside the best, as a share of a win."""

    option: Option
    cost: float
    grade: str


def figure_of(option: Option) -> float:
    """Return what the coach ranks by, rounded: match points if they count, or else the chance."""
    return round(option.win_chance if option.match_points is None else option.match_points, 3)


def graded_moves(view: View) -> list[Graded]:
    """Grade every legal move, best first."""
    options = sorted(coach().advise(view), key=lambda option: -figure_of(option))
    best = worth_of(options[0], view)
    costs = [max(best - worth_of(option, view), 0.0) for option in options]
    return list(map(Graded, options, costs, map(grade_for, costs)))


def grade_for(cost: float) -> str:
    return next((grade for grade, least in LEAST_COSTS.items() if cost >= least), "best")


def worth_of(option: Option, view: View) -> float:
    """Return a move's chance to win, or its match points on the same scale."""
    if option.match_points is None or view.scoring is None:
        return option.win_chance
    return option.match_points / (2 * MATCH_SCORING[view.scoring][0])


def find_move(moves: list[Graded], cards: Iterable[str]) -> Graded:
    wanted = set(cards)
    return next(move for move in moves if set(move.option.cards) == wanted)


def is_choice(view: View) -> bool:
    """Tell whether two ranks are legal, since cards of one rank are alike in the play."""
    return len({card[0] for card in view.legal}) > 1


class Marks(BaseModel):
    """One player's choices, added up. `at_stake` is what random moves would have cost."""

    cost: dict[str, float] = dict.fromkeys(_PHASES.values(), 0.0)
    at_stake: dict[str, float] = dict.fromkeys(_PHASES.values(), 0.0)
    grades: dict[str, int] = dict.fromkeys(GRADES, 0)

    @model_validator(mode="after")
    def _check_whole(self) -> "Marks":
        if any(sums.keys() != Marks.model_fields[name].default.keys() for name, sums in self):
            raise ValueError("Some of the marks are missing.")
        return self

    def add(self, view: View, moves: list[Graded], made: Graded) -> None:
        if is_choice(view):
            self.cost[_PHASES[view.phase]] += made.cost
            self.at_stake[_PHASES[view.phase]] += sum(move.cost for move in moves) / len(moves)
            self.grades[made.grade] += 1

    @classmethod
    def total(cls, many: Iterable["Marks"]) -> "Marks":
        total = cls()
        for marks in many:
            for name, sums in total:
                for key in sums:
                    sums[key] += getattr(marks, name)[key]
        return total

    def accuracy(self) -> dict[str, float | None]:
        """Return by phase 100 for no cost, 0 for random moves', or None if nothing mattered."""
        sums = {phase: (self.cost[phase], stake) for phase, stake in self.at_stake.items()}
        sums["overall"] = sum(self.cost.values()), sum(self.at_stake.values())
        return {
            name: 100 * max(1 - cost / stake, 0.0) if stake > _LEAST_STAKE else None
            for name, (cost, stake) in sums.items()
        }
