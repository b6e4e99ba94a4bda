"""Batches that begin part-way through games: copies of other games, or guesses from views."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from crib_env.cards import RANKS, SUITS
from crib_env.checks import checked_rows
from crib_env.engine.batch import Batch
from crib_env.engine.chance import fold_in, stream_keys
from crib_env.engine.guesses import (
    WEIGHING_ROOM,
    cut_again,
    determinize,
    determinize_by_weight,
    position_key,
)
from crib_env.engine.kernel import kernel
from crib_env.engine.pegging_game import deck_of
from crib_env.engine.rows import NONE, OVER, PEG, PHASES, Array
from crib_env.engine.sets import FULL_DECK, PLAYABLE
from crib_env.engine.views import unseen_cards
from crib_env.envs.episodes import Episodes
from crib_env.errors import InputError
from crib_env.view import View, Views


def checked_index(source: Episodes, rows: Any) -> Array:
    """Return a user's rows as int64[n], if each is a game that can go on. A mask will do."""
    source.check_started()
    index, size = np.asarray(rows), len(source.everyone)
    if index.dtype == bool and index.shape == (size,):
        index = np.flatnonzero(index)
    if not index.size:
        raise InputError("take() needs at least one row.")
    if index.ndim != 1 or index.dtype.kind not in "iu":
        raise InputError(
            f"take() needs rows, like [0, 0, 3], not {index.dtype} of shape {index.shape}."
        )
    if (outside := (index < 0) | (index >= size)).any():
        raise InputError(f"There is no row {index[outside][0]}: the rows are 0 to {size - 1}.")
    index = index.astype(np.int64, copy=False)
    if (over := source.batch.games["phase"][index] == OVER).any():
        raise InputError(f"Game {index[over][0]} is over, so it cannot be copied.")
    return index


def copy_games(source: Episodes, index: Array, cuts: Any, copies: Episodes) -> None:
    """Fill `copies` with the games of `source` at `index`, int64[n]."""
    old, new = source.options, copies.options
    if (new.rules, new.ranks) != (old.rules, old.ranks):
        raise InputError(
            "Copies keep the rules and the deck of the games that they are taken from."
        )
    _resume(copies, source.batch.take(index))
    copies.streams = source.streams.take(index)
    if copies.reward == source.reward:
        copies.accounts = source.accounts.take(index)
    if cuts is not None:
        numbers = np.asarray(cuts)
        if numbers.shape != index.shape or numbers.dtype.kind not in "iu" or numbers.min() < 0:
            raise InputError(f"cuts must be a number from 0 up for each row, shape {index.shape}.")
        _cut(copies.batch.games, numbers.astype(np.int64, copy=False))
        copies.batch.keep_starters()


def playable_rows(views: Iterable[View]) -> Array:
    """Return VIEW[n], if there are some views and each is of a discard or the play."""
    rows = checked_rows(views)
    if not len(rows):
        raise InputError("from_views() needs at least one view.")
    if (late := rows["phase"] > PEG).any():
        at, phase = late.argmax(), PHASES[rows["phase"][late][0]]
        raise InputError(f'View {at} has the phase "{phase}", so there is nothing to play out.')
    # The seat that played last, or the dealer before any card, waits for one that can play.
    was_last = np.where(
        rows["plays"] > 0, rows["mine"] >> (rows["plays"] - 1).clip(0) & 1, rows["dealer"]
    )
    can_play = (rows["phase"] == PEG) & (rows["hand"] & PLAYABLE[rows["count"]] != 0)
    if (passed := can_play & ~rows["on_move"] & (was_last == 0)).any():
        raise InputError(
            f"View {passed.argmax()} is impossible: it is its turn, and `legal` is empty."
        )
    return rows


def terms_of(rows: Array, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that VIEW[n] imply. Refuse views or `options` that disagree on them."""
    pegging, rules = (rows["phase"] == PEG) & (rows["starter"] == NONE), Views(rows)[0].rules
    columns = pegging, rows["target"], rows["stinkhole"], rows["scoring"]
    if any((column != column[0]).any() for column in columns):
        raise InputError("The views of one batch must have the same rules and kind of game.")
    if options.get("rules", rules) != rules:
        raise InputError(f"The views have {rules}, so the games cannot have {options['rules']}.")
    if (options.get("episode", "pegging" if pegging[0] else "game") == "pegging") != pegging[0]:
        raise InputError('The episode must be "pegging" for views of that game, and only for them.')
    return {"rules": rules, "episode": "pegging"} if pegging[0] else {"rules": rules}


def guess_games(rows: Array, seed: int | None, weights: Any, guesses: Episodes) -> None:
    """Fill `guesses` with equally many games for each of VIEW[n]."""
    games, keys, streams = guesses.batch.games, stream_keys(seed, "search"), guesses.streams
    if guesses.options.ranks and (at := _first_outside_deck(rows, games)) != NONE:
        raise InputError(f"View {at} has a card that is not of the ranks {guesses.options.ranks}.")
    _write_keys(rows, keys, streams.keys)
    if weights is None:
        failed = _guess(rows, streams.keys, games)
    else:
        by_card = _by_card(weights, len(rows))
        failed = _guess_by_weight(rows, by_card, streams.keys, games, np.empty(WEIGHING_ROOM))
    if failed != NONE:
        weighed = "" if weights is None else " with a weight above 0"
        raise InputError(f"View {failed} is impossible: no unseen cards{weighed} fit its gos.")
    streams.numbers[:] = 1  # The games that follow depend on the view and the seed too.
    guesses.streams = streams.take(guesses.everyone)
    _resume(guesses, guesses.batch.take(guesses.everyone))


def _resume(episodes: Episodes, batch: Batch) -> None:
    if episodes.options.episode == "discard" and (batch.games["phase"] == PEG).any():
        raise InputError('The episode "discard" has no play, so it cannot begin in the play.')
    episodes.resume(batch)


def _by_card(weights: Any, views: int) -> Array:
    """Return a user's weights as float64[views, 52], with each row's largest at 1."""
    ranks, cards = (len(RANKS),), (len(RANKS), len(SUITS))
    try:
        array = np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"weights must be numbers, not {weights!r}.") from None
    if array.shape not in (ranks, cards, (views, *ranks), (views, *cards)):
        raise InputError(
            f"weights must have the shape {ranks} or {cards}, or one of those for each of the "
            f"{views} views, not {array.shape}."
        )
    if not (np.isfinite(array) & (array >= 0)).all():
        raise InputError("weights must be finite, and none may be below 0.")
    array = array if array.shape[-2:] == cards else array[..., None]
    by_card = np.broadcast_to(array, (views, *cards)).reshape(views, -1)
    return np.asarray(by_card / np.maximum(by_card.max(axis=1, keepdims=True), 1e-300))


@kernel
def _cut(games: Array, cuts: Array) -> None:
    for place, cut in enumerate(cuts):
        if cut:
            cut_again(games[place], cut)


@kernel
def _first_outside_deck(views: Array, games: Array) -> int:
    for at, view in enumerate(views):
        if (FULL_DECK ^ unseen_cards(view)) & ~deck_of(games[0].ranks):
            return at
    return NONE


@kernel
def _write_keys(views: Array, keys: Array, by_game: Array) -> None:
    """Fill uint64[games, 2] from the seed's `keys`, each game's view and its place among copies."""
    copies = len(by_game) // len(views)
    for place in range(len(by_game)):
        for part in range(2):
            key = position_key(keys[part], views[place // copies])
            by_game[place, part] = fold_in(key, place % copies)


@kernel
def _guess(views: Array, keys: Array, games: Array) -> int:
    """Fill GAME[n × copies]. Return the first view that no cards fit, or NONE."""
    for place, game in enumerate(games):
        at = place // (len(games) // len(views))
        if not determinize(views[at], keys[place, 0], keys[place, 1], game):
            return at
    return NONE


@kernel
def _guess_by_weight(views: Array, weights: Array, keys: Array, games: Array, sums: Array) -> int:
    for place, game in enumerate(games):
        at, key = place // (len(games) // len(views)), keys[place]
        if not determinize_by_weight(views[at], weights[at], key[0], key[1], game, sums):
            return at
    return NONE
