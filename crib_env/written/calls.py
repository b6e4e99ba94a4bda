"""Scores as players call them: "15-2", "run of 3", "fifteen two and a pair is four"."""

import re
from dataclasses import dataclass

from crib_env.errors import InputError

_NUMBER_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_NUMBERS = {name: number for number, name in enumerate(_NUMBER_NAMES.split())}
_NUMBERS |= {"no score": 0, "nothing": 0, "none": 0, "nil": 0, "twenty": 20, "thirty": 30}
_NUMBERS |= {f"twenty {name}": 20 + n for n, name in enumerate(_NUMBER_NAMES.split()[1:10], 1)}
_NUMBERS["thirty one"] = 31
_NUMBER_WORD = re.compile(rf"\b({'|'.join(sorted(_NUMBERS, key=len, reverse=True))})\b")

# What each combination may be worth. A longer name comes before any that it begins with.
_WORTHS = {
    r"double pairs? royale?|4 of a kind|quads?": (12,),
    r"pairs? royale?|royal pair|3 of a kind|trips|triplets?|triple(?! run)": (6,),
    r"2 pairs?": (4,),
    r"pairs?": (2,),
    r"double double run": (16,),
    r"triple run": (15,),
    r"double run of 4": (10,),
    r"double run(?: of 3)?": (8, 10),
    **{rf"(?:run|straight) of {n}|{n} card run": (n,) for n in range(3, 8)},
    r"run|straight": (3, 4, 5, 6, 7),
    r"flush": (4, 5),
    r"k?nobs?": (1,),
    r"heels|nibs": (2,),
    r"go|last(?: card)?": (1,),
}
_COMBINATION = "|".join(_WORTHS)
_PART = re.compile(
    rf"(?:(?P<before>\d+) for (?=(?:{_COMBINATION})\b))?(?P<name>{_COMBINATION})\b"
    rf"(?: (?:for )?(?P<after>\d+)\b(?! for (?:{_COMBINATION})\b| of a kind))?"
    r"|(?P<paid>[1-9]) for (?P<at>15|31)\b"
    r"|(?P<count>\d+) (?:for )?(?P<scored>\d+)\b(?! for [a-z]| of a kind| points)"
    r"|(?:is|makes|total) (?P<total>\d+)"
    r"|(?:for|plus|pegs?|scores?) (?P<added>\d+)(?: points)?|(?P<points>\d+) points"
    r"|(?P<number>\d+)"
)
_FILLER = re.compile(r"\b(?:a|the|his|in all)\b")
_BETWEEN = re.compile(r"(?:\s|,|\band\b|\bwith\b|\bfor\b(?! \d)|\bplus\b(?! \d))*")


@dataclass(frozen=True)
class Call:
    """A written score."""

    text: str
    points: tuple[int, ...] = ()  # Each total that it may mean: "run" does not say how long.
    count: int | None = None  # The running count of the play, if it gives one.
    number: int | None = None  # A number alone, which may be either.
    for_go: bool = False  # Whether the points include the go or the last card.


def read_call(text: str) -> Call:
    text = text.strip(" .")
    words = _plain(text)
    totals, numbers, count, for_go = {0}, list[int](), None, False
    has_points, at = False, _skip(words, 0)
    while at < len(words):
        if not (part := _PART.match(words, at)):
            raise InputError(f'"{text[:40]}" is not a score. Write one like 15-2, pair 2 or 8.')
        at = _skip(words, part.end())
        if part["number"]:
            numbers.append(int(part["number"]))
            continue
        has_points = True
        if part["name"]:
            totals = _with_combination(totals, part)
            for_go |= part["name"].startswith(("go", "last"))
        elif part["count"] or part["at"]:
            points = int(part["scored"] or part["paid"])
            # "Fifteen two, fifteen four" is a running total.
            totals = {points} if count else {total + points for total in totals}
            count = int(part["count"] or part["at"])
        elif part["total"]:
            totals = {int(part["total"])}
        else:
            totals = {total + int(part["added"] or part["points"]) for total in totals}
    if len(numbers) == 2 and not has_points:
        return Call(text, (numbers[1],), numbers[0])
    if len(numbers) > 1 or (numbers and count) or not (numbers or has_points):
        raise InputError(f'"{text[:40]}" is not one score. Write one like 15-2, pair 2 or 8.')
    if not has_points:
        return Call(text, number=numbers[0])
    if numbers and numbers[0] in (15, 31):  # "15 and a pair" may or may not have added its 2.
        totals |= {total + 2 for total in totals}
    return Call(text, tuple(sorted(totals)), numbers[0] if numbers else count, for_go=for_go)


def _plain(text: str) -> str:
    """Return the call in lower case, with digits for its numbers and words for its signs."""
    words = re.sub(r"[-:/!.\s]+", " ", text.lower())
    words = words.replace("+", " plus ").replace("=", " is ").replace("&", ",").replace(";", ",")
    words = _NUMBER_WORD.sub(lambda word: str(_NUMBERS[word[0]]), _FILLER.sub("", words))
    words = re.sub(r"(?<![a-z])(?:pts?|points?|holes?)\b", " points", words)
    return " ".join(words.split())


def _skip(words: str, at: int) -> int:
    between = _BETWEEN.match(words, at)
    return between.end() if between else at


def _with_combination(totals: set[int], part: re.Match[str]) -> set[int]:
    worths = next(worths for name, worths in _WORTHS.items() if re.fullmatch(name, part["name"]))
    added = {total + worth for total in totals for worth in worths}
    if not (stated := part["before"] or part["after"]):
        return added
    # In "15-2 and a pair for 4" the number is the total so far, and in "pair for 2" it is not.
    running = added & {int(stated)}
    if running and int(stated) not in worths:
        return running
    return running | {total + int(stated) for total in totals}
