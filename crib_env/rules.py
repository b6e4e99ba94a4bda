"""The variants of the game, skunks and match scoring."""

from dataclasses import dataclass

from crib_env.cards import parse_ranks
from crib_env.errors import InputError, check_choice, whole_number

FULL_BOARD = 121

# What a win, a skunk and a double skunk are worth.
MATCH_SCORING = {"games": (1, 1, 1), "acc": (2, 3, 3), "casual": (1, 2, 3)}


@dataclass(frozen=True)
class Rules:
    """`target` ends the game. With `stinkhole`, heels and gos are worth nothing one short of it."""

    target: int = FULL_BOARD
    stinkhole: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", whole_number("target", self.target, 1, FULL_BOARD))
        if not isinstance(self.stinkhole, bool):
            raise InputError(f"stinkhole must be True or False, not {self.stinkhole!r}.")

    @property
    def skunk_lines(self) -> tuple[int, int]:
        """A loser below the first is skunked; below the second, double skunked."""
        return self.target - 30, self.target - 60

    def skunks(self, loser_score: int) -> int:
        """0 for a plain loss, 1 for a skunk, 2 for a double skunk."""
        return sum(loser_score < line for line in self.skunk_lines)

    def match_points(self, loser_score: int, scoring: str = "casual") -> int:
        """What the winner earns under `games`, `acc` or `casual` scoring."""
        check_choice("scoring", scoring, MATCH_SCORING)
        return MATCH_SCORING[scoring][self.skunks(loser_score)]


def check_rules(rules: object) -> None:
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a Rules, such as Rules(target=61), not {rules!r}.")


def pegging_ranks(episode: str, ranks: object, rules: Rules) -> str | None:
    """The ranks of a pegging game, by default all; or None for any other kind of episode."""
    if episode != "pegging":
        if ranks is not None:
            raise InputError(f'ranks are for the episode "pegging" alone, not for "{episode}".')
        return None
    if rules != Rules():
        raise InputError("The pegging game has no board, so it takes no target and no stinkhole.")
    return parse_ranks("all" if ranks is None else ranks)
