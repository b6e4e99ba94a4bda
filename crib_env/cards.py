"""Cards and their spellings. People see "5H"; compiled code sees 4 * rank + suit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from crib_env.errors import InputError

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
CARD_NUMBER = {card: number for number, card in enumerate(DECK)}
JACK = RANKS.index("J")

Cards = str | Iterable[str]

_PLAIN_SUITS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_BETWEEN_CARDS = re.compile(r"[\s,\-\u2010-\u2015\u2212]+")
_CARD = re.compile(r"(10|[0A2-9TJQK])([CDHS]?)")

_RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king"
_RANK_WORDS = dict(zip(_RANK_NAMES.split(), RANKS, strict=True), deuce="2", trey="3", knave="J")
_RANK_WORD = re.compile(rf"(?<![a-z])({'|'.join(_RANK_WORDS)})(e?s)?(?![a-z])", re.I | re.A)
_SUIT_WORD = re.compile(
    r"(?<=\w)[\s-]{0,9}(?:of[\s-]{1,9})?(?<![a-z])(club|diamond|heart|spade)s?(?![a-z])"
    r"|(?<=\w)[\s-]{1,9}of[\s-]{1,9}([cdhs♣♦♥♠♧♢♡♤])(?![a-z])",
    re.I | re.A,
)


def rank_of(card: str) -> int:
    """Return a card's rank, from 0 for an ace to 12 for a king."""
    return RANKS.index(card[0])


def pips_of(card: str) -> int:
    """Return what the card adds to the count."""
    return min(rank_of(card) + 1, 10)


def parse_cards(cards: Cards, *, need_suits: bool = True) -> tuple[str, ...]:
    """Read cards as people type them: `parse_cards("5h, 10♦")` is `("5H", "TD")`.

    Ranks and suits may be spelled out: "ten of hearts".
    With `need_suits=False` a card may be a bare rank, and comes back as one: "5".
    """
    try:
        text = cards if isinstance(cards, str) else " ".join(cards)
    except TypeError:
        raise InputError(f'Cards are written as text, like "5H TD", not {cards!r}.') from None
    words = _BETWEEN_CARDS.split(_abbreviated(unicodedata.normalize("NFKC", text)))
    parsed = tuple(card for word in words for card in _read_word(word))
    for card, copies in Counter(parsed).items():
        if len(card) == 1 and need_suits:
            raise InputError(f"{card} needs a suit: C, D, H or S, as in {card}H.")
        if len(card) == 2 and copies > 1:
            raise InputError(f"{card} is repeated, and a deck has only one.")
    for rank, copies in Counter(card[0] for card in parsed).items():
        if copies > 4:
            raise InputError(f"There are {copies} cards of rank {rank}, and a deck has only four.")
    return parsed


def _abbreviated(text: str) -> str:
    """Shorten each spelled-out rank and suit to a letter, or "Jack" would read as J, AC and K."""

    def rank(word: re.Match[str]) -> str:
        if word[2]:
            raise InputError(f'"{word[0]}" is not one card. Name each by itself, like "5 5 Jack".')
        return _RANK_WORDS[word[1].lower()]

    return _SUIT_WORD.sub(lambda word: (word[1] or word[2])[0], _RANK_WORD.sub(rank, text))


def _read_word(word: str) -> Iterable[str]:
    plain, at = word.translate(_PLAIN_SUITS).upper(), 0
    while at < len(plain):
        match = _CARD.match(plain, at)
        if match is None:
            if plain[at] == "X":
                raise InputError(
                    f'"{word}": x for any ten is not enough, since pairs and runs depend on '
                    "which. Write T, J, Q or K."
                )
            raise InputError(
                f'"{word}" is not a card. Write a rank (A, 2-10, J, Q, K), then a suit '
                "(C, D, H, S), like 5H or 10d."
            )
        rank, suit = match.groups()
        yield ("T" if rank in ("10", "0") else rank) + suit
        at = match.end()


def card_set(cards: Iterable[str]) -> int:
    """Return the cards as one integer, with a bit for each."""
    return sum(1 << CARD_NUMBER[card] for card in cards)


def cards_in(bits: int) -> tuple[str, ...]:
    """Return the cards of a set, by rank then suit."""
    cards = []
    while bits:
        lowest = bits & -bits
        cards.append(DECK[lowest.bit_length() - 1])
        bits ^= lowest
    return tuple(cards)


def listed_cards(cards: tuple[str, ...]) -> str:
    """Return the cards as "3 (5H 6H 7H)", for a message about a wrong number of them."""
    return f"{len(cards)} ({' '.join(cards)})" if cards else "none"


def parse_ranks(ranks: object) -> str:
    """Return a deck's ranks in order, from "all" or from text such as "456T" or "4, 5, 6, 10"."""
    if not isinstance(ranks, str):
        raise InputError(f'Write ranks as text, like "456T" or "all", not {ranks!r}.')
    if ranks.strip().lower() == "all":
        return RANKS
    letters = re.sub(r"[\s,]", "", _abbreviated(ranks).upper()).replace("10", "T")
    if strange := [letter for letter in letters if letter not in RANKS]:
        raise InputError(
            f'"{strange[0]}" is not a rank. List some of {RANKS}, like "456T", or "all".'
        )
    if repeated := [rank for rank in RANKS if letters.count(rank) > 1]:
        raise InputError(
            f'The rank {repeated[0]} is repeated in "{ranks}". A deck has four of each.'
        )
    if len(letters) < 2:
        raise InputError(f'Two hands of four need at least two ranks, not "{ranks}".')
    return "".join(sorted(letters, key=RANKS.index))
