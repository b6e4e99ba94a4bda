"""All that one seat may know, with cards as text."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple, overload

import numpy as np

from crib_env.cards import (
    CARD_NUMBER,
    DECK,
    RANKS,
    SUITS,
    Cards,
    card_set,
    cards_in,
    pips_of,
    rank_of,
)
from crib_env.engine.rows import (
    DISCARD,
    NONE,
    PEG,
    PHASES,
    PLAY_CARD,
    PLAY_RANK,
    SEED_BITS,
    VIEW,
    Array,
)
from crib_env.errors import IllegalMove, InputError, listed
from crib_env.moves import (
    action_number,
    cards_moved,
    check_turn,
    discard_move,
    play_move,
    why_illegal,
)
from crib_env.rules import FULL_BOARD, SCORINGS, Rules

_CARD_GRID = np.arange(len(DECK)).reshape(len(RANKS), len(SUITS))
_PLACES = np.arange(8)  # Of the cards played in a deal.


class Play(NamedTuple):
    mine: bool
    card: str


# A bot's match unpacks a view for every move, so these are made once.
_PIPS = {card: pips_of(card) for card in DECK}
_PLAYS = [{card: Play(mine, card) for card in DECK} for mine in (False, True)]


@dataclass(frozen=True, kw_only=True)
class View:
    """One seat's knowledge. Hands are sorted by rank then suit; `pile` and `history` by time.

    `legal` is the cards that may be played or discarded now, and is empty off turn.
    `seed` is a random number for this move. `episode_id` is the same at every move of one seat in
    one game, and differs in every other. Neither is part of the position, so `==` ignores them.
    """

    phase: str
    hand: tuple[str, ...]
    legal: tuple[str, ...]
    kept: tuple[str, ...] = ()
    discards: tuple[str, ...] = ()
    starter: str | None = None
    pile: tuple[str, ...] = ()
    count: int = 0
    history: tuple[Play, ...] = ()
    dealer: bool
    my_score: int = 0
    opp_score: int = 0
    target: int = FULL_BOARD
    stinkhole: bool = False
    scoring: str | None = None
    seed: int = field(default=0, compare=False)
    episode_id: int = field(default=0, compare=False)

    @property
    def rules(self) -> Rules:
        return Rules(self.target, self.stinkhole, self.scoring)

    def action(self, cards: Cards) -> int:
        """Return the number of the action that discards these two cards, or plays this one."""
        check_fields(self)
        check_turn(self)
        if self.phase == "discard":
            return discard_move(self, cards)
        return PLAY_RANK + rank_of(DECK[play_move(self, cards) - PLAY_CARD])

    def cards(self, action: int) -> tuple[str, ...]:
        """Return the two cards that an action discards, or the one that it plays."""
        check_fields(self)
        check_turn(self)
        action, plays = action_number(action), [PLAY_RANK + rank_of(card) for card in self.legal]
        if action not in (range(PLAY_RANK) if self.phase == "discard" else plays):
            raise IllegalMove(why_illegal(self, action))
        return cards_moved(self, action)

    def info_state(self) -> str:
        """Return a string that two views share exactly when their seats know the same things."""
        check_fields(self)
        parts = {
            "": f"{self.phase} {'dealer' if self.dealer else 'pone'}"
            + " to move" * bool(self.legal),
            "scores": f"{self.my_score}-{self.opp_score} to {self.target}"
            + " stinkhole" * self.stinkhole,
            "scoring": self.scoring,
            "hand": " ".join(cards_in(card_set(self.hand))),
            "discards": " ".join(cards_in(card_set(self.discards))),
            "starter": self.starter,
            "played": " ".join(card if mine else f"({card})" for mine, card in self.history),
            "count": self.count,
        }
        return "; ".join(f"{name} {part}".lstrip() for name, part in parts.items() if part)


def in_pegging_game(view: View) -> bool:
    """Tell whether a view is of the pegging game, which has no discards and no starter."""
    return not (view.discards or view.starter) and (view.phase == "peg" or bool(view.kept))


def _is_card(card: object) -> bool:
    return isinstance(card, str) and card in CARD_NUMBER


def _is_cards(cards: object) -> bool:
    return isinstance(cards, tuple | list | Set) and all(map(_is_card, cards))


def _is_flag(flag: object) -> bool:
    return isinstance(flag, int | np.bool_ | np.integer) and flag in (0, 1)


def _is_whole(number: object) -> bool:
    return isinstance(number, int | Integral)


def _is_history(plays: object) -> bool:
    return isinstance(plays, tuple | list) and all(
        isinstance(play, tuple | list) and len(play) == 2 and _is_flag(play[0]) & _is_card(play[1])
        for play in plays
    )


_FIELDS = (
    (
        ("phase",),
        lambda phase: isinstance(phase, str) and phase in PHASES,
        listed(map(repr, PHASES)),
    ),
    (("hand", "legal", "kept", "discards", "pile"), _is_cards, 'cards written like ("5H", "TD")'),
    (("starter",), lambda card: card is None or _is_card(card), 'None, or a card like "5H"'),
    (("history",), _is_history, 'pairs of "mine" and a card, like ((True, "5H"),)'),
    (("dealer", "stinkhole"), _is_flag, "True or False"),
    (
        ("scoring",),
        lambda scoring: isinstance(scoring, str | None) and scoring in SCORINGS,
        listed(map(repr, SCORINGS)),
    ),
    (("count", "my_score", "opp_score", "target"), _is_whole, "a whole number"),
    (("seed", "episode_id"), lambda number: number is None or _is_whole(number), "a whole number"),
)


def check_fields(view: View) -> None:
    """Refuse a view that was made by hand with a field of the wrong type."""
    if not isinstance(view, View):
        raise InputError(f"A view must be a View, not a {type(view).__name__}.")
    for names, holds, wanted in _FIELDS:
        for name in names:
            if not holds(value := getattr(view, name)):
                raise InputError(f"A view's {name} must be {wanted}, not {value!r}.")


class Views(Sequence[View]):
    """A batch of views. A row costs nothing until it is indexed.

    A slice, or an array of indices or of bools, gives a smaller batch. Each column is a fresh
    array with a row for each view. A set of cards is bool[n, 13, 4], by rank and then by suit.
    """

    def __init__(self, rows: Array) -> None:
        self.rows = rows  # VIEW[n], as the engine wrote them.

    @property
    def episode_ids(self) -> Array:
        """Each view's `episode_id`, int64[n]."""
        return self._numbers("episode_id")

    @property
    def phases(self) -> Array:
        """Each view's phase, str[n]."""
        return np.asarray(np.take(PHASES, self.rows["phase"]))

    @property
    def on_move(self) -> Array:
        """Whether the seat is to move, bool[n]."""
        return self.rows["on_move"].copy()

    @property
    def is_dealer(self) -> Array:
        """Whether the seat deals, bool[n]."""
        return self.rows["dealer"].copy()

    @property
    def my_scores(self) -> Array:
        """The seat's score, int64[n]."""
        return self._numbers("my_score")

    @property
    def opp_scores(self) -> Array:
        """The opponent's score, int64[n]."""
        return self._numbers("opp_score")

    @property
    def targets(self) -> Array:
        """The score that ends the game, int64[n]."""
        return self._numbers("target")

    @property
    def counts(self) -> Array:
        """The count of the play, int64[n]."""
        return self._numbers("count")

    @property
    def hands(self) -> Array:
        """The cards still held, as a set of cards."""
        return _card_grid(self.rows["hand"])

    @property
    def kept(self) -> Array:
        """The four cards kept, as a set of cards."""
        return _card_grid(self.rows["kept"])

    @property
    def discards(self) -> Array:
        """The seat's two discards, as a set of cards."""
        return _card_grid(self.rows["discards"])

    @property
    def starters(self) -> Array:
        """The starter, as a set of cards, which is empty until it is turned."""
        return np.asarray(self.rows["starter"][:, None, None] == _CARD_GRID)

    @property
    def played(self) -> Array:
        """int64[n, 8]: this deal's cards in order, each as 4 * rank + suit, and then -1."""
        return self._numbers("played")

    @property
    def mine(self) -> Array:
        """bool[n, 8]: which of `played` this seat played."""
        return np.asarray(self.rows["mine"][:, None] >> _PLACES & 1 == 1)

    @property
    def in_pile(self) -> Array:
        """bool[n, 8]: which of `played` are in the current count."""
        ages = self._numbers("plays")[:, None] - 1 - _PLACES
        return np.asarray((ages >= 0) & (self.rows["pile"][:, None] >> 4 * ages.clip(0) != 0))

    def _numbers(self, name: str) -> Array:
        return self.rows[name].astype(np.int64)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice | Array) -> "Views": ...
    def __getitem__(self, index: int | slice | Array) -> "View | Views":
        rows = self.rows[index]
        return Views(np.ascontiguousarray(rows)) if rows.ndim else _unpack(*rows.tolist())

    def __iter__(self) -> Iterator[View]:
        return iter(unpack_views(self.rows))

    def __repr__(self) -> str:
        return f"<{len(self):,} views>"


def _card_grid(sets: Array) -> Array:
    return np.asarray(sets[:, None, None] >> _CARD_GRID & 1 == 1)


def unpack_views(rows: Array) -> list[View]:
    """Make a `View` of each of VIEW[n]."""
    return [_unpack(*row) for row in rows.tolist()]


def _unpack(
    seed: int, episode_id: int, hand: int, kept: int, discards: int, pile: int, played: Array,
    my_score: int, opp_score: int, target: int, stinkhole: bool, dealer: bool, on_move: bool,
    phase: int, starter: int, plays: int, mine: int, count: int, scoring: int,
) -> View:  # fmt: skip
    held = cards_in(hand)
    cards = tuple(DECK[card] for card in played.tolist()[:plays])
    moving = on_move and phase in (DISCARD, PEG)
    return View(
        phase=PHASES[phase],
        hand=held,
        legal=tuple(card for card in held if count + _PIPS[card] <= 31) if moving else (),
        kept=cards_in(kept),
        discards=cards_in(discards),
        starter=None if starter == NONE else DECK[starter],
        pile=cards[plays - (pile.bit_length() + 3) // 4 :],
        count=count,
        history=tuple(_PLAYS[mine >> place & 1][card] for place, card in enumerate(cards)),
        dealer=dealer,
        my_score=my_score,
        opp_score=opp_score,
        target=target,
        stinkhole=stinkhole,
        scoring=SCORINGS[scoring],
        seed=seed >> 64 - SEED_BITS,
        episode_id=episode_id,
    )


def pack_views(views: list[View]) -> Array:
    """Make VIEW[n] of views. Compiled code trusts them: see `check_view`."""
    return np.array([_pack(view) for view in views], VIEW)


def _pack(view: View) -> tuple[object, ...]:
    played = [CARD_NUMBER[card] for _, card in view.history]
    return (
        (int(view.seed or 0) << 64 - SEED_BITS) % 2**64,
        int(view.episode_id or 0) % 2**63,
        card_set(view.hand),
        card_set(view.kept),
        card_set(view.discards),
        sum(rank_of(card) + 1 << 4 * age for age, card in enumerate(reversed(view.pile))),
        played + [NONE] * (8 - len(played)),
        view.my_score,
        view.opp_score,
        view.target,
        view.stinkhole,
        view.dealer,
        bool(view.legal),
        PHASES.index(view.phase),
        NONE if view.starter is None else CARD_NUMBER[view.starter],
        len(played),
        sum(int(mine) << place for place, (mine, _) in enumerate(view.history)),
        view.count,
        SCORINGS.index(view.scoring),
    )
