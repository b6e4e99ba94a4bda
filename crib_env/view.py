"""All that one seat may know, with cards as text."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crib_env.cards import CARD_NUMBER, DECK, card_set, cards_in, pips_of, rank_of
from crib_env.engine.rows import DISCARD, NONE, PEG, PHASES, VIEW, Array
from crib_env.rules import FULL_BOARD, Rules


class Play(NamedTuple):
    mine: bool
    card: str


@dataclass(frozen=True, kw_only=True)
class View:
    """One seat's knowledge. Hands are sorted by rank then suit; `pile` and `history` by time.

    `legal` is the cards that may be played or discarded now, and is empty off turn.
    `seed` is a random number for this move. It is no part of the position, so `==` ignores it.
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
    seed: int = field(default=0, compare=False)

    @property
    def rules(self) -> Rules:
        return Rules(self.target, self.stinkhole)


def unpack_views(rows: Array) -> list[View]:
    """Views from VIEW[n]."""
    return [_unpack(*row) for row in rows.tolist()]


def _unpack(
    seed: int, hand: int, kept: int, discards: int, pile: int, played: Array,
    my_score: int, opp_score: int, target: int, stinkhole: bool, dealer: bool, on_move: bool,
    phase: int, starter: int, plays: int, mine: int, count: int,
) -> View:  # fmt: skip
    held = cards_in(hand)
    cards = tuple(DECK[card] for card in played.tolist()[:plays])
    moving = on_move and phase in (DISCARD, PEG)
    return View(
        phase=PHASES[phase],
        hand=held,
        legal=tuple(card for card in held if count + pips_of(card) <= 31) if moving else (),
        kept=cards_in(kept),
        discards=cards_in(discards),
        starter=None if starter == NONE else DECK[starter],
        pile=cards[plays - (pile.bit_length() + 3) // 4 :],
        count=count,
        history=tuple(Play(bool(mine >> place & 1), card) for place, card in enumerate(cards)),
        dealer=dealer,
        my_score=my_score,
        opp_score=opp_score,
        target=target,
        stinkhole=stinkhole,
        seed=seed >> 11,  # 53 bits survive JSON in every language.
    )


def pack_views(views: list[View]) -> Array:
    """VIEW[n] from views. Compiled code trusts them: see `check_view`."""
    return np.array([_pack(view) for view in views], VIEW)


def _pack(view: View) -> tuple[object, ...]:
    played = [CARD_NUMBER[card] for _, card in view.history]
    return (
        (view.seed << 11) % 2**64,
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
        sum(mine << place for place, (mine, _) in enumerate(view.history)),
        view.count,
    )
