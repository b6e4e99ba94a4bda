"""One game, for people and for search: a friendly face on a batch of one."""

from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np

from crib_env import checks, moves
from crib_env.cards import Cards
from crib_env.engine import play
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.guesses import determinize
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import ACTIONS, GAME, NONE, PHASES, Array
from crib_env.errors import IllegalMove, InputError, whole_number
from crib_env.events import Event, cards_shown, move_events, opening_events
from crib_env.rules import Rules
from crib_env.view import View, in_pegging_game, pack_views, unpack_views

_ONLY_GAME = np.zeros(1, np.int64)


class Game:
    """A game between seats 0 and 1. Go, heels, the show and the next deal follow by themselves.

    `seed` and `number` fix the cards: they are those of that pair of games in a match.
    With no `dealer`, the seats cut for it. `stack` gives 13 cards for each of the first deals:
    pone's six, the dealer's six and the starter. Seats in `muggins` stop in the show to `claim`.
    """

    def __init__(
        self,
        seed: int | None = None,
        number: int = 0,
        rules: Rules = Rules(),
        dealer: int | None = None,
        scores: Sequence[int] = (0, 0),
        stack: Sequence[Cards] = (),
        muggins: Iterable[int] = (),
    ) -> None:
        opening = Opening.parse(rules, dealer, scores, stack)
        numbers = np.array([whole_number("number", number, 0, 2**63 - 1)])
        batch = Batch(1, rules)
        for seat in muggins:
            batch.games["muggins"][0, whole_number("A seat in muggins", seat, 0, 1)] = True
        batch.start(_ONLY_GAME, stream_keys(seed, "evaluation"), numbers, opening)
        self._adopt(batch, rules, opening_events(batch.games[0], cut=dealer is None))

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> "Game":
        """Return a game in which seat 0 sees `view`.

        Unseen cards are drawn anew, true to every go.
        """
        checks.check_view(view)
        if in_pegging_game(view):
            raise InputError(
                "A Game is a whole game, so it cannot be made from a view of the pegging game, "
                "which has no discards and no starter."
            )
        batch = Batch(1, view.rules)
        views, keys = pack_views([view]), stream_keys(seed, "search")
        if not _determinize(views, keys, batch.games):
            raise InputError("This position is impossible: no unseen cards fit the gos in it.")
        game = cls.__new__(cls)
        game._adopt(batch, view.rules, ())
        return game

    def _adopt(self, batch: Batch, rules: Rules, events: Iterable[Event]) -> None:
        self._batch, self._rules = batch, rules
        self._events = list(events)
        # The row after each move that is not yet told. Search never pays for words.
        self._untold = [batch.games.tobytes()]

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def phase(self) -> str:
        """The phase: "discard", "peg", "show" (only under muggins) or "over"."""
        return PHASES[self._number("phase")]

    @property
    def turn(self) -> int:
        """The seat to move; once the game is over, a seat of no meaning."""
        return self._number("turn")

    @property
    def dealer(self) -> int:
        """The seat whose crib it is."""
        return self._number("dealer")

    @property
    def scores(self) -> tuple[int, int]:
        """The two scores: seat 0's, then seat 1's."""
        first, second = self._batch.games["scores"][0].tolist()
        return first, second

    @property
    def winner(self) -> int | None:
        """The seat that won, or None until the game is over."""
        winner = self._number("winner")
        return None if winner == NONE else winner

    @property
    def skunks(self) -> int:
        """The number of skunks: 1 for a skunk, 2 for a double skunk, and otherwise 0."""
        return 0 if self.winner is None else self.rules.skunks(min(self.scores))

    @property
    def showing(self) -> tuple[str, ...]:
        """The hand or crib that waits for a claim, if any."""
        if self.phase != "show":
            return ()
        return cards_shown(self._batch.games[0], self._number("showing"))

    @property
    def events(self) -> tuple[Event, ...]:
        """All that both players have seen happen."""
        rows = np.frombuffer(b"".join(self._untold), GAME)
        for move in range(1, len(rows)):
            self._events.extend(move_events(rows[move - 1], rows[move]))
        del self._untold[:-1]
        return tuple(self._events)

    def view(self, seat: int) -> View:
        """Return all that `seat` may know."""
        return unpack_views(self._batch.views(_ONLY_GAME, whole_number("seat", seat, 0, 1)))[0]

    def legal_actions(self) -> list[int]:
        """Return the numbers that `step` would take now."""
        legal = _legal_actions(self._batch.games)
        return [action for action in range(ACTIONS) if legal >> action & 1]

    def step(self, action: int) -> None:
        """Move by number: 0-14 discard a pair of the sorted hand, and 15-27 play a rank."""
        action = moves.action_number(action)
        with self._batch.lock:
            if not (0 <= action < ACTIONS and _legal_actions(self._batch.games) >> action & 1):
                raise IllegalMove(moves.why_illegal(self.view(self.turn), action))
            self._move(action)

    def discard(self, cards: Cards) -> None:
        """Lay two cards in the crib, for the seat to move."""
        with self._batch.lock:
            self._move(moves.discard_move(self.view(self.turn), cards))

    def play(self, card: str) -> None:
        """Play a card, for the seat to move."""
        with self._batch.lock:
            self._move(moves.play_move(self.view(self.turn), card))

    def claim(self, points: int) -> None:
        """Claim `points` for the cards in `showing`."""
        with self._batch.lock:
            moves.check_phase(self.phase, "show", "claim")
            _claim(self._batch.games, min(whole_number("A claim", points), 29))
            self._batch.restack()
            self._moved()

    def copy(self) -> "Game":
        """Return an independent copy of the game.

        It has the true hidden cards and coming deals, so it is not for fair search.
        """
        twin = type(self).__new__(type(self))
        twin._batch, twin._rules = deepcopy(self._batch), self._rules
        twin._events, twin._untold = list(self._events), list(self._untold)
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        return f"<Game {self.scores[0]}-{self.scores[1]}, {self.phase}, seat {self.dealer} deals>"

    def _move(self, move: int) -> None:
        self._batch.move(_ONLY_GAME, np.array([move]))
        self._moved()

    def _moved(self) -> None:
        self._untold.append(self._batch.games.tobytes())

    def _number(self, field: str) -> int:
        return int(self._batch.games[field][0])


def totals_of(game: Game) -> Array:
    """Return the points so far and how often each was counted, int64[seat, role, source, 2]."""
    return np.asarray(game._batch.games["totals"][0], np.int64)


# An array of one row passes into compiled code five times faster than the row itself.


@kernel
def _claim(games: Array, points: int) -> None:
    play.claim(games[0], points)


@kernel
def _legal_actions(games: Array) -> int:
    legal = 0
    for action in range(ACTIONS):
        legal |= play.is_legal(games[0], action) << action
    return legal


@kernel
def _determinize(views: Array, keys: Array, games: Array) -> bool:
    return determinize(views[0], keys[0], keys[1], games[0])
