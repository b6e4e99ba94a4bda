"""Reading a built-in observation back, to see whether some vectors really are that observation."""

import numpy as np

from crib_env.cards import DECK, RANKS, SUITS, pips_of
from crib_env.checks import checked_rows
from crib_env.engine.rows import PHASES, Array
from crib_env.errors import InputError
from crib_env.observations import version_1 as at
from crib_env.observations.observation import Observation
from crib_env.rules import FULL_BOARD
from crib_env.view import Play, View


def is_genuine(observation: Observation, vectors: Array) -> bool:
    """Tell whether each of float32[n, size] is a built-in observation of some position."""
    if not (np.abs(vectors) < 10).all():
        return False
    try:
        rows = checked_rows([_view(vector) for vector in vectors])
    except InputError:
        return False
    return bool(np.allclose(observation.observe(rows)[0], vectors, atol=1e-4))


def _view(vector: Array) -> View:
    """Return the position that the entries of `cards` describe. It may be an impossible one."""
    played, hand = _cards(vector[at.PLAYED : at.MINE]), _cards(vector[at.HAND : at.DISCARDS])
    history = tuple(Play(bool(vector[at.MINE + n]), card) for n, card in enumerate(played))
    pile = tuple(card for n, card in enumerate(played) if vector[at.IN_PILE + n])
    count, phases = sum(map(pips_of, pile)), vector[at.PHASE : at.ON_MOVE]
    mine, theirs, target = (round(float(x) * FULL_BOARD) for x in vector[at.BOARD : at.BOARD + 3])
    return View(
        phase=PHASES[phases.argmax()] if phases.any() else "over",
        hand=hand,
        legal=tuple(card for card in hand if vector[at.ON_MOVE] and count + pips_of(card) <= 31),
        kept=(*hand, *(card for by_me, card in history if by_me)) if len(hand) < 6 else (),
        discards=_cards(vector[at.DISCARDS : at.STARTER]),
        starter=next(iter(_cards(vector[at.STARTER : at.PLAYED])), None),
        pile=pile,
        count=count,
        history=history,
        dealer=bool(vector[at.DEALER]),
        my_score=mine,
        opp_score=theirs,
        target=target,
        stinkhole=bool(vector[at.BOARD + 3]),
    )


def _cards(entries: Array) -> tuple[str, ...]:
    slots = (slot for slot in entries.reshape(-1, at.CARD) if slot.any())
    ranks = len(RANKS)
    return tuple(DECK[len(SUITS) * slot[:ranks].argmax() + slot[ranks:].argmax()] for slot in slots)
