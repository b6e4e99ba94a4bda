"""What every player is, inside: a function from a batch of views to moves."""

from abc import ABC, abstractmethod

from crib_agents.players.address import Address
from crib_env.cards import DECK, RANKS, card_set, cards_in
from crib_env.checks import check_phase, check_view
from crib_env.engine.rows import DISCARD_SLOTS, PLAY_CARD, PLAY_RANK, Array
from crib_env.errors import IllegalMove
from crib_env.view import View, pack_views


class Player(ABC):
    """A player. `name`, `discard` and `play` are public; the rest may change."""

    name: str
    sha256: str | None = None  # Of the model file, if there is one.
    address: Address | None = None  # If it was loaded by name.
    threadsafe = True
    slow = False  # True if it gains little from a large batch.

    @abstractmethod
    def moves(self, views: Array) -> Array:
        """int64[n]: a legal move for each of VIEW[n], all of which are on move."""

    def discard(self, view: View) -> tuple[str, ...]:
        """The two cards to lay away."""
        return self._cards(view, "discard", "discard")

    def play(self, view: View) -> str:
        """The card to play."""
        return self._cards(view, "peg", "play")[0]

    def close(self) -> None:  # noqa: B027 (most have nothing to end)
        """End any processes. They start again if the player is asked again."""

    def _cards(self, view: View, phase: str, verb: str) -> tuple[str, ...]:
        check_phase(view.phase, phase, verb)
        check_on_move(view)
        return cards_moved(view, int(self.moves(pack_views([view]))[0]))

    def __repr__(self) -> str:
        return f"<Player {self.name}>"


def check_on_move(view: View) -> None:
    check_view(view)
    if not view.legal:
        raise IllegalMove("There is no move to make: it is not this seat's turn.")


def cards_moved(view: View, move: int) -> tuple[str, ...]:
    """The two cards that a move discards, or the one that it plays."""
    hand = cards_in(card_set(view.hand))
    if move < PLAY_RANK:
        return tuple(hand[slot] for slot in DISCARD_SLOTS[move])
    if move < PLAY_CARD:
        return (next(card for card in hand if card[0] == RANKS[move - PLAY_RANK]),)
    return (DECK[move - PLAY_CARD],)
