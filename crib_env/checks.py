"""Views and numbers from outside are checked here: compiled code trusts what it is given."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from crib_env.cards import pips_of
from crib_env.engine.rows import Array
from crib_env.errors import InputError, whole_number
from crib_env.moves import check_turn
from crib_env.view import View, Views, check_fields, in_pegging_game, pack_views


def checked_rows(views: Iterable[View]) -> Array:
    """Return VIEW[n], from what an environment gave or from a user's own views."""
    if isinstance(views, Views):
        return views.rows
    if not isinstance(views, Iterable):
        raise InputError(f"Give a list of views, such as [view], not a {type(views).__name__}.")
    views = list(views)
    for view in views:
        check_fields(view)
        (_check_cards if view.phase in ("show", "over") else _check_position)(view)
    return pack_views(views)


def checked_numbers(source: str, answer: Any, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return what a user's function gave for some views, as a fresh array of finite numbers."""
    each = f"a row of {shape[1]} numbers" if shape[1:] else "one number"
    wanted = f"{source} must give {each} for each view, shape {shape}"
    try:
        array = np.asarray(answer)
    except (ValueError, TypeError, RuntimeError) as error:  # The last two are torch's.
        raise InputError(f"{wanted}, not this {type(answer).__name__}: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{wanted}, not {'None' if answer is None else array.dtype}.")
    if array.shape != shape:
        raise InputError(f"{wanted}, not shape {array.shape}.")
    with np.errstate(over="ignore"):
        array = array.astype(dtype, order="C")
    if not (finite := np.isfinite(array)).all():
        raise InputError(f"{source} gave a number that is not finite: {array[~finite][0]}.")
    return array


def check_on_move(view: View) -> None:
    check_view(view)
    check_turn(view)


def check_view(view: View) -> None:
    """Refuse a view that no game could show during a discard or the play."""
    check_fields(view)
    _check_position(view)


def _check_position(view: View) -> None:
    if view.phase not in ("discard", "peg"):
        raise InputError(f'A move needs the phase "discard" or "peg", not "{view.phase}".')
    for score in (view.my_score, view.opp_score):
        whole_number("A score", score, 0, view.rules.target - 1)
    _check_cards(view)
    mine = [card for by_me, card in view.history if by_me]
    if view.phase == "discard":
        _need(not (view.history or view.starter), "the starter and the play follow the discards")
    if view.phase == "discard" and not view.discards:
        _need(len(view.hand) == 6 and not view.kept, "a discard is made from six cards")
    else:
        if in_pegging_game(view):
            _need(len(view.kept) == 4, "in the pegging game, kept is the four cards dealt")
        else:
            _need(
                len(view.discards) == 2 and len(view.kept) == 4, "four are kept and two discarded"
            )
            _need(view.phase == "discard" or view.starter is not None, "the play needs a starter")
        _need(sorted(view.kept) == sorted([*view.hand, *mine]), "kept is the hand and your plays")
    _check_turns(view, 4 - len(view.history) + len(mine))


def _check_cards(view: View) -> None:
    """Check what holds in every phase."""
    for score in (view.my_score, view.opp_score):
        whole_number("A score", score, 0, view.rules.target)
    played = tuple(card for _, card in view.history)
    known = [*view.hand, *view.discards, *played, *filter(None, [view.starter])]
    _need(len(set(known)) == len(known), "no card can be in two places")
    _need(len(view.hand) <= 6 and len(view.discards) <= 2, "six are dealt and two discarded")
    _need(len(set(view.kept)) == len(view.kept) <= 4, "four different cards are kept")
    _need(sum(not mine for mine, _ in view.history) <= 4, "the opponent has four cards to play")
    _need(sum(mine for mine, _ in view.history) <= 4, "you have four cards to play")
    _need(played[len(played) - len(view.pile) :] == tuple(view.pile), "the pile ends the history")
    _need(view.count == sum(map(pips_of, view.pile)) <= 31, "the count is the pile's, up to 31")


def _check_turns(view: View, they_hold: int) -> None:
    if view.legal:
        fits = {card for card in view.hand if view.count + pips_of(card) <= 31}
        _need(set(view.legal) == fits, "legal is the cards that keep the count within 31")
        _need(view.phase == "peg" or len(view.hand) == 6, "a seat discards once")
    elif view.phase == "peg":
        _need(they_hold > 0 and view.count < 31, "someone must be able to play")
    else:
        _need(view.dealer != bool(view.discards), "pone discards first")


def _need(holds: bool, rule: str) -> None:
    if not holds:
        raise InputError(f"This position is impossible: {rule}.")
