"""The lines of a record, gathered into its terms and its deals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from crib_env.cards import CARD_NUMBER, RANKS, parse_cards
from crib_env.errors import InputError, check_version, whole_number
from crib_env.order_of_play import UNKNOWN
from crib_env.record import Record
from crib_env.rules import FULL_BOARD, Rules
from crib_env.written.game import LineError, at_line
from crib_env.written.lines import Entry
from crib_env.written.sides import CARD_KINDS, Sides, label_of, split_names

VERSION = 3  # Version 2 never has hints or scores, and version 1 never has a scoring either.
TERMS = (
    *("cribbage record", "a", "b", "players", "target", "stinkhole", "scoring", "first dealer"),
    *("cut for deal", "muggins", "seed", "game number", "salt", "hash"),
)
OF_A_DEAL = (*CARD_KINDS, "crib", "starter", "play")
_YES, _NO = ("yes", "true", "on", "y", ""), ("no", "false", "off", "n", "none")


@dataclass
class Section:
    """The lines of one deal."""

    line: int
    number: int | None = None  # If its heading gives one.
    has_heading: bool = False
    entries: list[Entry] = field(default_factory=list)

    def all(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds]


def read_terms(entries: Sequence[Entry], sides: Sides) -> Record:
    """Return what holds for the whole game, but for its first dealer and scores."""
    terms, seen = Record(names=sides.names), set()
    for entry in (entry for entry in entries if entry.kind in TERMS):
        with at_line(entry.line):
            if entry.kind in seen:
                raise InputError(f'"{entry.kind}" is repeated. A record holds one game.')
            seen.add(entry.kind)
            terms = _with_term(terms, entry.kind, entry.value, sides)
    return terms


def _with_term(terms: Record, key: str, value: str, sides: Sides) -> Record:
    rules = terms.rules
    match key:
        case "cribbage record":
            check_version("The record", _number(value), VERSION)
        case "players" if len(split_names(value)) != 2:
            raise InputError('a game has two players, written like "players: Ann, Bob".')
        case "target":
            number = _number(re.sub(r"(?i) ?(?:points|pts|holes)?\.?$", "", value))
            target = whole_number(key, number, 1, FULL_BOARD)
            return replace(terms, rules=Rules(target, rules.stinkhole, rules.scoring))
        case "stinkhole":
            return replace(terms, rules=replace(rules, stinkhole=_is_yes(key, value)))
        case "scoring":
            return replace(terms, rules=replace(rules, scoring=value.lower()))
        case "cut for deal":
            # People also write the cards that were cut, or who won.
            return replace(terms, cut=value.lower() not in _NO)
        case "muggins" if value.lower() in (*_YES, "both"):
            return replace(terms, muggins=(0, 1))
        case "muggins" if value.lower() not in _NO:
            names = re.findall(sides.pattern(), value, re.I) or [value]
            return replace(terms, muggins=tuple(sorted(set(map(sides.seat, names)))))
        case "seed":
            return replace(terms, seed=whole_number(key, _number(value)))
        case "game number":
            return replace(terms, number=whole_number(key, _number(value), 0, 2**63 - 1))
        case "salt":
            return replace(terms, salt=value)
        case "hash":
            return replace(terms, seal=value.lower())
    return terms


def _number(text: str) -> int | str:
    return int(text) if re.fullmatch(r"\d(_?\d){0,99}", text) else text[:40]


def _is_yes(key: str, value: str) -> bool:
    if value.lower() not in (*_YES, *_NO):
        raise InputError(f'"{key}" must be no or yes.')
    return value.lower() in _YES


def split_deals(entries: Sequence[Entry]) -> list[Section]:
    """Gather the lines by deal. Without headings, a deal ends where the next one's lines begin."""
    sections = [Section(entries[0].line)]
    # A result at the top, as in a record of chess, is still what the game ends at.
    begins = next((entry.line for entry in entries if entry.kind in OF_A_DEAL), 0)
    for entry in sorted(entries, key=lambda e: e.kind in ("result", "winner") and e.line < begins):
        last = sections[-1]
        if entry.kind in (*TERMS, "note", "date"):
            continue
        if entry.kind == "deal":
            if last.has_heading or last.all(*OF_A_DEAL):
                sections.append(last := Section(entry.line))
            last.line, last.has_heading = entry.line, True
            last.number = int(entry.value) if entry.value else None
        elif not last.has_heading and _begins_a_deal(entry, last):
            sections.append(Section(entry.line, entries=[entry]))
        else:
            if not last.has_heading and not last.entries:
                last.line = entry.line
            last.entries.append(entry)
    return sections


def _begins_a_deal(entry: Entry, last: Section) -> bool:
    if entry.kind in ("dealer", "pone"):
        return bool(last.all("play")) or bool(last.all(entry.kind) and last.all(*OF_A_DEAL))
    if entry.kind not in (*CARD_KINDS, "starter"):
        return False
    # A hand that is written again, for the show, begins nothing.
    return any(
        label_of(earlier.side) == label_of(entry.side)
        and (entry.kind != "keeps" or in_order(earlier.cards) != in_order(entry.cards))
        for earlier in last.all(entry.kind)
    )


def in_order(cards: Sequence[str]) -> tuple[str, ...]:
    """Sort cards by rank and then suit, with the unknown ones last."""
    return tuple(sorted(cards, key=lambda card: ((RANKS + UNKNOWN).index(card[0]), card)))


@dataclass(frozen=True)
class Hands:
    """A deal's cards before the play. Pairs are by seat."""

    kept: tuple[tuple[str, ...], ...]
    discards: tuple[tuple[str, ...], ...]
    crib: tuple[str, ...]
    starter: str | None


def read_hands(
    section: Section, sides: Sides, dealer: int, played: Sequence[Sequence[str]]
) -> Hands:
    """Work out each side's cards from those that were written, and those that it `played`."""
    given = _card_lines(section, sides, dealer)
    kept, discards = [], []
    for seat in (0, 1):
        six, four, two = (given.get((kind, seat)) for kind in ("dealt", "keeps", "discards"))
        held = _merged(four.cards if four else (UNKNOWN,) * 4, played[seat])
        thrown = two.cards if two else (UNKNOWN,) * 2
        if six:
            with at_line(max(entry.line for entry in (six, four, two) if entry)):
                held, thrown = _from_six(six.cards, held, thrown)
        kept.append(in_order(held))
        discards.append(thrown)
    crib = (*discards[0], *discards[1])
    if written := given.get(("crib", dealer)):
        with at_line(written.line):
            discards[0], discards[1] = _from_six(written.cards, discards[0], discards[1], "crib")
        crib = _merged(written.cards, (*discards[0], *discards[1]))
    starter = next((entry.cards[0] for entry in section.all("starter")), UNKNOWN)
    hands = Hands(
        tuple(kept), tuple(discards), in_order(crib), None if starter == UNKNOWN else starter
    )
    _check_deck(hands, list(given.values()))
    return hands


def _card_lines(section: Section, sides: Sides, dealer: int) -> dict[tuple[str, int], Entry]:
    given: dict[tuple[str, int], Entry] = {}
    for entry in section.all(*CARD_KINDS, "crib", "starter"):
        with at_line(entry.line):
            seat = sides.seat(entry.side, dealer) if entry.kind in CARD_KINDS else dealer
            earlier = given.setdefault((entry.kind, seat), entry)
            if in_order(earlier.cards) != in_order(entry.cards):
                raise InputError(
                    f'"{entry.kind}" is repeated: line {earlier.line} gives other cards. '
                    'If a new deal begins here, put a line like "Deal 2" before it.'
                )
    return given


def _known(cards: Sequence[str]) -> list[str]:
    return [card for card in cards if card != UNKNOWN]


def _matched(cards: Sequence[str], among: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Pair each known card with the one `among` that it is, where either may lack its suit."""
    left = list(among)
    for card in sorted(
        _known(cards), key=lambda card: (card not in CARD_NUMBER, card not in among)
    ):
        alike = [other for other in left if other.startswith(card) or card.startswith(other)]
        found = card if card in left else next(iter(alike), UNKNOWN if UNKNOWN in left else None)
        if found:
            left.remove(found)
        yield card, found


def _merged(cards: Sequence[str], more: Sequence[str]) -> tuple[str, ...]:
    """Fill in unknown cards and suits from `more`, which is some of the same cards."""
    merged = list(cards)
    for card, found in _matched(more, cards):
        if found and (found == UNKNOWN or len(card) > len(found)):
            merged[merged.index(found)] = card
    return tuple(merged)


def _from_six(
    whole: Sequence[str], first: Sequence[str], second: Sequence[str], name: str = "cards dealt"
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Complete two parts of some cards. Where one part is known, the other is the rest."""
    left, parts = list(whole), []
    for part in (first, second):
        pairs = list(_matched(part, left))
        for card, found in pairs:
            if found is None:
                raise InputError(f"{card} is not left among the {name}, {' '.join(whole)}.")
            left.remove(found)
        parts.append(_merged(part, [found or UNKNOWN for _, found in pairs]))
    if UNKNOWN in parts[0] and UNKNOWN in parts[1]:
        return parts[0], parts[1]
    one, other = (in_order([*_known(part), *left] if UNKNOWN in part else part) for part in parts)
    return one, other


def _check_deck(hands: Hands, entries: list[Entry]) -> None:
    """Refuse a card that is in two places, at the last line that names it."""
    seen: list[str] = []
    for card in _known([*hands.kept[0], *hands.kept[1], *hands.crib, hands.starter or UNKNOWN]):
        seen.append(card)
        if seen.count(card) > 1 or len(seen) > 4:
            try:
                parse_cards(seen, need_suits=False)
            except InputError as refusal:
                lines = [each.line for each in entries if card in each.cards]
                raise LineError(max(lines or [entries[-1].line]), str(refusal)) from None
