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
_LEAST_COSTS = {"blunder": 0.04, "mistake": 0.02, "inaccuracy": 0.007}
# The champion cannot tell two moves apart that are this close in both worth and points.
_SAME_WORTH, _SAME_POINTS = 0.0005, 0.05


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
    worths = [_worth(option, view) for option in options]
    costs = [max(worths) - worth for worth in worths]
    # A move is as good as any that the champion makes, if it ranks above one or level with one.
    last = max(place for place, option in enumerate(options) if option.frequency)
    moves: list[Graded] = []
    for place, (option, cost) in enumerate(zip(options, costs, strict=True)):
        level = any(_are_level(option, cost, move) for move in moves[: last + 1])
        moves.append(Graded(option, cost, "best" if place <= last or level else grade_for(cost)))
    return moves


def grade_for(cost: float) -> str:
    """Grade a move that is not among the best."""
    return next((grade for grade, least in _LEAST_COSTS.items() if cost >= least), "good")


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
            name: 100 * max(1 - cost / stake, 0.0) if stake > _SAME_WORTH else None
            for name, (cost, stake) in sums.items()
        }


def _worth(option: Option, view: View) -> float:
    if option.match_points is None or view.scoring is None:
        return option.win_chance
    return option.match_points / (2 * MATCH_SCORING[view.scoring][0])


def _are_level(option: Option, cost: float, best: Graded) -> bool:
    return cost - best.cost < _SAME_WORTH and best.option.points - option.points < _SAME_POINTS
