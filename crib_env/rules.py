"""The variants of the game, skunks and match scoring."""

from dataclasses import asdict, dataclass
from typing import Any

from crib_env.cards import parse_ranks
from crib_env.errors import InputError, check_choice, whole_number

FULL_BOARD = 121

# What a win, a skunk and a double skunk are worth.
MATCH_SCORING = {"games": (1, 1, 1), "acc": (2, 3, 3), "casual": (1, 2, 3)}

# Compiled code knows a scoring by its place here.
SCORINGS = (None, *MATCH_SCORING)


@dataclass(frozen=True)
class Rules:
    """The variant of the game.

    `target` ends the game. With `stinkhole`, heels and gos are worth nothing one short of it.

    `scoring` tells the players what a skunk is worth. It changes no card and no point.
    """

    target: int = FULL_BOARD
    stinkhole: bool = False
    scoring: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", whole_number("target", self.target, 1, FULL_BOARD))
        if not isinstance(self.stinkhole, bool):
            raise InputError(f"stinkhole must be True or False, not {self.stinkhole!r}.")
        if self.scoring is not None:
            check_choice("scoring", self.scoring, MATCH_SCORING)

    def as_dict(self) -> dict[str, Any]:
        """Return the rules as they are written in JSON."""
        return asdict(self)

    @property
    def skunk_lines(self) -> tuple[int, int]:
        """The scores below which a loser is skunked, and double skunked."""
        return self.target - 30, self.target - 60

    def skunks(self, loser_score: int) -> int:
        """Return 0 for a plain loss, 1 for a skunk, 2 for a double skunk."""
        return sum(loser_score < line for line in self.skunk_lines)

    def match_points(self, loser_score: int, scoring: str | None = None) -> int:
        """Return what the winner earns: by `scoring`, or else these rules' own, or else 1-2-3."""
        if scoring is None:
            scoring = self.scoring or "casual"
        check_choice("scoring", scoring, MATCH_SCORING)
        return MATCH_SCORING[scoring][self.skunks(loser_score)]


def check_rules(rules: object) -> None:
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a Rules, such as Rules(target=61), not {rules!r}.")


def pegging_ranks(episode: str, ranks: object, rules: Rules) -> str | None:
    """Return the ranks of a pegging game, by default all; or None for any other episode."""
    if episode != "pegging":
        if ranks is not None:
            raise InputError(f'ranks are for the episode "pegging" alone, not for "{episode}".')
        return None
    if rules.scoring:
        raise InputError("The pegging game has no winner and no skunks, so it takes no scoring.")
    if rules != Rules():
        raise InputError("The pegging game has no board, so it takes no target and no stinkhole.")
    return parse_ranks("all" if ranks is None else ranks)
