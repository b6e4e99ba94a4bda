"""Each side's cards in a deal, put together from all the lines that give some of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crib_env.cards import CARD_NUMBER, parse_cards
from crib_env.errors import InputError
from crib_env.order_of_play import UNKNOWN
from crib_env.written.card_lists import in_order
from crib_env.written.deals import Section
from crib_env.written.game import LineError, at_line
from crib_env.written.lines import Entry
from crib_env.written.sides import CARD_KINDS, Sides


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
