"""Users' own Python players, which see one `View` at a time."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.request import write_request
from crib_agents.support.user_code.naming import fingerprint_of
from crib_env.cards import CARD_NUMBER
from crib_env.engine.rows import PLAY_CARD, Array
from crib_env.errors import IllegalMove, InputError
from crib_env.moves import discard_move, play_move
from crib_env.view import View, unpack_views

WHAT_A_PLAYER_IS = "a Policy, an OpenSpiel policy, or an object with discard(view) and play(view)"


class ObjectPlayer(Player):
    """A user's object with `discard(view)` and `play(view)`, as a player.

    A bot that has `forget(episode_ids)` has memory. It may have `fingerprint()` too.
    """

    threadsafe, slow = False, True

    def __init__(self, bot: Any) -> None:
        self.name, self._bot = type(bot).__name__, bot
        self.has_memory = hasattr(bot, "forget")

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:
        if self.has_memory:
            self._bot.forget(None if episode_ids is None else [int(each) for each in episode_ids])

    def fingerprint(self) -> str | None:
        return fingerprint_of(self._bot)

    def moves(self, views: Array) -> Array:
        return np.array([self._move(view) for view in unpack_views(views)], np.int64)

    def _move(self, view: View) -> int:
        try:
            if view.phase == "discard":
                return checked_move(self.name, view, self._bot.discard(view))
            forced = len(view.legal) == 1
            return checked_move(self.name, view, view.legal[0] if forced else self._bot.play(view))
        except Exception as error:
            error.add_note(f"The position: {write_request(view)}")
            raise


def checked_move(name: str, view: View, cards: Any) -> int:
    """Return the engine's move for the cards that an outside player chose."""
    if view.phase == "peg" and isinstance(cards, str) and cards in view.legal:
        return PLAY_CARD + CARD_NUMBER[cards]  # Reading it as people type takes ten times as long.
    try:
        return discard_move(view, cards) if view.phase == "discard" else play_move(view, cards)
    except InputError as refusal:
        raise IllegalMove(f"{name} made an illegal move. {refusal}") from None


def as_player(thing: object) -> Player | None:
    if isinstance(thing, Player):
        return thing
    if _is_open_spiels(thing):
        from crib_agents.players.external.open_spiel import OpenSpielPlayer

        return OpenSpielPlayer(thing)
    plays = all(callable(getattr(thing, verb, None)) for verb in ("discard", "play"))
    return ObjectPlayer(thing) if plays and not isinstance(thing, type) else None


def _is_open_spiels(thing: object) -> bool:
    """Whether an object is a policy or a bot of OpenSpiel's.

    OpenSpiel is an extra, and whoever has one of its objects has imported it.
    """
    classes = ("pyspiel", "Policy"), ("pyspiel", "Bot"), ("open_spiel.python.policy", "Policy")
    return any(isinstance(thing, getattr(sys.modules.get(at), name, ())) for at, name in classes)


def python_player(bundle: Bundle) -> Player:
    """Run the code of a `py:` name, and make its player with any text after the name."""
    [code], (source, name, *more) = bundle.codes.values(), bundle.words()
    thing, text = code.load(), more[0] if more else None
    player = as_player(thing)
    if player is not None and text is not None:
        raise InputError(f'{name} is a player already, so it cannot be passed "{text}".')
    if player is None and callable(thing):
        player = as_player(_make(thing, name, () if text is None else (text,)))
    if player is None:
        raise InputError(f"{name} in {source} must be, or must make, {WHAT_A_PLAYER_IS}.")
    return player


def _make(maker: Any, name: str, arguments: tuple[str, ...]) -> object:
    try:
        return maker(*arguments)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # From inside the user's code, where the traceback helps.
        raise InputError(f"Cannot call {name} to make a player: {error}.") from None
