"""A user's mistakes, and the words for them."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """A mistake that the user can mend. The command line shows it without a traceback."""


class IllegalMove(InputError):
    """A well-formed move that the rules forbid here. The game is left as it was."""


def listed(words: Iterable[object], last: str = "or") -> str:
    """Join words as in `a, b or c`."""
    *head, tail = map(str, words)
    return f"{', '.join(head)} {last} {tail}" if head else tail


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a hint to append to a message, or nothing if no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be {listed(map(repr, choices))}, not {value!r}.")


def whole_number(name: str, value: object, low: int = 0, high: int | None = None) -> int:
    """Return `value` as an int, or refuse it unless it is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= low and (high is None or number <= high):
            return number
    bounds = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise InputError(f"{name} must be a whole number {bounds}, not {value!r}.")


def check_version(what: object, found: object, newest: int) -> int:
    """Refuse a stored format that this release does not know."""
    if type(found) is not int or found < 1:
        raise InputError(f"{what} has no valid format version: found {found!r}.")
    if found > newest:
        raise InputError(
            f"{what} is in format version {found}, and this crib-env reads up to {newest}. "
            "Upgrade crib-env."
        )
    return found
