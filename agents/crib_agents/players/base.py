"""What every player is, inside: a function from a batch of views to moves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np

from crib_agents.players.bundle import Bundle
from crib_env.checks import check_on_move, checked_rows
from crib_env.engine.rows import ACTIONS, OVER, PEG, Array
from crib_env.errors import InputError
from crib_env.moves import as_actions, cards_moved, check_phase, check_turn
from crib_env.view import View, Views, pack_views


class Player(ABC):
    """A player, as `load_player` returns it. It is never changed: a variant is a copy.

    `name`, `act`, `probabilities`, `discard`, `play`, `forget` and `close` are public.
    """

    name: str
    sha256: str | None = None  # Of the model file, if there is one.
    bundle: Bundle | None = None  # If it was loaded by name.
    parts: tuple["Player", ...] = ()  # Other players that it hands its moves to.
    threadsafe = True
    slow = False  # True if it gains little from a large batch.
    needs_whole_deal = False  # True if it cannot do without the discards, starter and board.
    only_ranks: str | None = None  # If it plays only the pegging game: its ranks, or "" if unknown.
    has_memory = False  # True if its moves may depend on the views that it was shown before.

    @property
    def needs_callers_thread(self) -> bool:
        """Whether only the thread that was given it may ask it, as a user's own object may need."""
        return not self.threadsafe

    @property
    def gives_probabilities(self) -> bool:
        """Whether it gives probabilities. If not, nobody can tell whether its moves are random."""
        return type(self).action_probabilities is not Player.action_probabilities

    @abstractmethod
    def moves(self, views: Array) -> Array:
        """Return a legal move, int64[n], for each of VIEW[n], all of which are on move."""

    def action_probabilities(self, views: Array) -> Array:
        """Return each action's probability, float64[n, 28], for VIEW[n].

        A player that only gives moves is sure of each.
        """
        return np.asarray(np.eye(ACTIONS)[as_actions(self.moves(views))])

    def act(self, views: Iterable[View]) -> Array:
        """Return an action for each view, int64[n]. That of an ended game is 0."""
        rows, live = _live_rows(views)
        if live is None:
            return as_actions(self.moves(rows))
        actions = np.zeros(len(live), np.int64)
        if len(rows):
            actions[live] = as_actions(self.moves(rows))
        return actions

    def probabilities(self, views: Iterable[View]) -> Array:
        """Return how often `act` takes each action in each view, float64[n, 28]."""
        rows, live = _live_rows(views)
        if live is None:
            return self.action_probabilities(rows)
        probabilities = np.zeros((len(live), ACTIONS))
        probabilities[~live, 0] = 1
        if len(rows):
            probabilities[live] = self.action_probabilities(rows)
        return probabilities

    def discard(self, view: View) -> tuple[str, ...]:
        """Return the two cards to lay away."""
        return self._cards(view, "discard", "discard")

    def play(self, view: View) -> str:
        """Return the card to play."""
        return self._cards(view, "peg", "play")[0]

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:  # noqa: B027 (few remember)
        """Drop what it remembers of these episodes; by default, of all."""

    def close(self) -> None:  # noqa: B027 (most have nothing to end)
        """End any processes. They start again if the player is asked again."""

    def fingerprint(self) -> str | None:
        """Return text that changes when its play does in a way that its files do not show."""
        return None

    def named(self, name: str, bundle: Bundle | None = None) -> Self:
        twin = copy(self)
        twin.name, twin.bundle = name, bundle or self.bundle
        return twin

    def with_parts(self, parts: Iterable["Player"]) -> Self:
        twin = copy(self)
        twin.parts = tuple(parts)
        return twin

    def without_search(self) -> Self:
        """Return a variant that is fast enough to train against."""
        return self

    def _cards(self, view: View, phase: str, verb: str) -> tuple[str, ...]:
        check_phase(view.phase, phase, verb)
        check_on_move(view)
        return cards_moved(view, int(self.moves(pack_views([view]))[0]))

    def __repr__(self) -> str:
        return f"<Player {self.name}>"


def check_plays(player: Player, ranks: str | None) -> None:
    """Refuse a player that cannot play the pegging game of `ranks`, or with None a whole game."""
    if ranks and player.needs_whole_deal:
        raise InputError(
            f"{player.name} cannot play the pegging game: it needs the discards, the starter and "
            "the board. Choose another player, such as heuristic."
        )
    known = player.only_ranks
    if known is not None and not (ranks and set(ranks) <= set(known or ranks)):
        raise InputError(
            f"{player.name} plays only the pegging game. Give its ranks, as in "
            f"--ranks {known or '456T'}, or ranks= in Python."
        )


def _live_rows(views: Iterable[View]) -> tuple[Array, Array | None]:
    """Return the rows of the games that are not over, and their mask, bool[n], or None if all."""
    rows = checked_rows(views)
    if len(rows) and rows["on_move"].all() and rows["phase"].max() <= PEG:
        return rows, None
    live = rows["phase"] != OVER
    rows = rows.compress(live)
    moving = rows["on_move"] & (rows["phase"] <= PEG)
    if not moving.all():
        check_turn(Views(rows)[int(moving.argmin())])
    return rows, live
