"""Many games in one array, and the calls that start them and look at them."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import RLock
from typing import Any

import numpy as np

from crib_env.cards import CARD_NUMBER, RANKS, Cards, card_set, listed_cards, parse_cards
from crib_env.engine.chance import fold_in, game_id
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.pegging_game import deal_fours, hand_out_fours
from crib_env.engine.play import forced_action, hand_out, make_move, start
from crib_env.engine.rows import (
    DISCARD,
    END_OF_GAME,
    END_OF_PLAY,
    GAME,
    NONE,
    OVER,
    VIEW,
    Array,
    GameRow,
)
from crib_env.engine.views import write_view
from crib_env.errors import InputError, whole_number
from crib_env.rules import SCORINGS, Rules, check_rules


@dataclass(frozen=True)
class Opening:
    """How a game begins. `stack` holds pone's six, the dealer's six and the starter by deal."""

    dealer: int = NONE
    scores: tuple[int, int] = (0, 0)
    stack: tuple[tuple[int, int, int], ...] = ()

    @classmethod
    def parse(
        cls,
        rules: Rules,
        dealer: int | None = None,
        scores: Sequence[int] = (0, 0),
        stack: Sequence[Cards] = (),
    ) -> "Opening":
        check_rules(rules)
        if np.shape(scores) != (2,):
            raise InputError(f"scores must be one for each seat, like (0, 0), not {scores!r}.")
        first, second = (whole_number("A score", score, 0, rules.target - 1) for score in scores)
        return cls(
            NONE if dealer is None else whole_number("dealer", dealer, 0, 1),
            (first, second),
            tuple(map(_stacked_deal, [stack] if isinstance(stack, str) else stack)),
        )


def _stacked_deal(text: Cards) -> tuple[int, int, int]:
    cards = parse_cards(text)
    if len(cards) != 13:
        raise InputError(
            "A stacked deal is 13 cards (pone's six, the dealer's six, the starter), "
            f"not {listed_cards(cards)}."
        )
    return card_set(cards[:6]), card_set(cards[6:12]), CARD_NUMBER[cards[12]]


class Batch:
    """Many games in one array. `games` is GAME[size], and an `index`, int64[n], picks some.

    Compiled code runs without the GIL and trusts its moves. So whoever shares a batch between
    threads holds `lock` from the check of a move until it is made.

    With `ranks`, as `parse_ranks` gives them, the games are pegging games.
    """

    def __init__(
        self, size: int, rules: Rules, until: int = END_OF_GAME, ranks: str | None = None
    ) -> None:
        self.games = np.zeros(size, GAME)
        self.games["target"], self.games["stinkhole"] = rules.target, rules.stinkhole
        self.games["scoring"] = SCORINGS.index(rules.scoring)
        self.games["until"] = END_OF_PLAY if ranks else until
        self.games["ranks"] = sum(1 << RANKS.index(rank) for rank in ranks or "")
        self.lock, self._pegging = RLock(), bool(ranks)
        self._stacks: dict[int, tuple[tuple[int, int, int], ...]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=RLock())

    @classmethod
    def of(cls, games: Array) -> "Batch":
        """Return a batch of games that are under way."""
        batch = cls(0, Rules())
        batch.games = games
        return batch

    def take(self, index: Array) -> "Batch":
        """Return a batch of copies of these games. Each copy has an id of its own."""
        with self.lock:
            copies = Batch.of(self.games.take(index))
            copies._pegging = self._pegging
            if self._stacks:
                stacks = enumerate(map(self._stacks.get, index.tolist()))
                copies._stacks = {place: stack for place, stack in stacks if stack}
        _renumber(copies.games)
        return copies

    def start(self, index: Array, keys: Array, numbers: Array, opening: Opening) -> None:
        """Begin the games `numbers`, int64[n]. `keys` is uint64[2], or [n, 2] for n streams."""
        _start(self.games, index, keys.reshape(-1, 2), numbers, opening.dealer, *opening.scores)
        if self._pegging:
            _deal_fours(self.games, index)
        if self._stacks or opening.stack:
            self._stacks.update(dict.fromkeys(index.tolist(), opening.stack))
            self.restack()

    @property
    def stacked(self) -> bool:
        """Whether any game has a stacked deal, now or to come."""
        return bool(self._stacks)

    def keep_starters(self) -> None:
        """Put each game's coming starter in its stacked deal, which would otherwise undo a cut."""
        for place, stack in self._stacks.items():
            deal, starter = self.games[["deal", "deck_top"]][place].tolist()
            self._stacks[place] = tuple(
                (pone, dealer, starter if at == deal else stacked)
                for at, (pone, dealer, stacked) in enumerate(stack)
            )

    def stack_fours(self, place: int, pone_four: int, dealer_four: int) -> None:
        """Swap these sets of cards in for the hands of a pegging game that has just begun."""
        _stack_fours(self.games, place, pone_four, dealer_four)

    def move(self, index: Array, moves: Array) -> None:
        """Make moves, int64[n], that are known to be legal."""
        _move(self.games, index, moves)
        self.restack()

    def restack(self) -> None:
        """Swap in the stacked cards wherever a deal has just begun. Call it after moving."""
        for place, stack in list(self._stacks.items()):
            deal = self.games["deal"][place]
            if deal >= len(stack):
                del self._stacks[place]
            else:
                _stack(self.games, place, *stack[deal])

    def views(self, index: Array, seat: int = NONE) -> Array:
        """Return the views, VIEW[n], of `seat`, or with no seat of whoever is to move."""
        with self.lock:
            return self.unlocked_views(index, seat)

    def unlocked_views(self, index: Array, seat: int = NONE) -> Array:
        """Return `views` without taking the lock, for a thread that works for its holder."""
        # np.zeros walks the fields of the dtype, which takes a tenth of a single game's step.
        views = np.frombuffer(bytearray(len(index) * VIEW.itemsize), VIEW)
        _write_views(self.games, index, seat, views)
        return views

    def forced_actions(self, index: Array) -> Array:
        """Return each game's only legal action, or NONE, int64[n]."""
        return _forced_actions(self.games, index)

    def in_phase(self, phase: int) -> Array:
        return np.flatnonzero(self.games["phase"] == phase)

    def waiting_for(self, seat: int, first: int = 0, stop: int | None = None) -> Array:
        """Return the index of the games from `first` to `stop` in which `seat` is to move."""
        return _waiting_for(self.games, seat, first, len(self.games) if stop is None else stop)


@kernel
def _start(
    games: Array, index: Array, keys: Array, numbers: Array, dealer: int, first: int, second: int
) -> None:
    for i, place in enumerate(index):
        start_numbered(games[place], keys[min(i, len(keys) - 1)], numbers[i], dealer, first, second)


@kernel
def start_numbered(
    game: GameRow, keys: Array, number: int, dealer: int, first: int, second: int
) -> None:
    """Begin game `number` of the stream that has these `keys`, uint64[2], at these scores."""
    # Each dealer has its own seeds, or the two games of a pair would share their luck.
    start(game, fold_in(keys[0], number), fold_in(fold_in(keys[1], number), dealer + 1), dealer)
    game.scores[0], game.scores[1] = first, second


@kernel
def _renumber(games: Array) -> None:
    for place, game in enumerate(games):
        moment = game.plays + game.phase + (game.discards[game.dealer ^ 1] != 0)
        game.id = game_id(fold_in(fold_in(game.id, 16 * game.deal + moment), place))


@kernel
def _deal_fours(games: Array, index: Array) -> None:
    for place in index:
        deal_fours(games[place])


@kernel
def _move(games: Array, index: Array, moves: Array) -> None:
    for i, place in enumerate(index):
        make_move(games[place], moves[i])


@allocating_kernel
def _forced_actions(games: Array, index: Array) -> Array:
    return np.array([forced_action(games[place]) for place in index])


@kernel
def _stack(games: Array, place: int, pone_six: int, dealer_six: int, starter: int) -> None:
    game = games[place]
    if game.phase == DISCARD and game.turn != game.dealer:
        hand_out(game, pone_six, dealer_six, starter)


@kernel
def _stack_fours(games: Array, place: int, pone_four: int, dealer_four: int) -> None:
    hand_out_fours(games[place], pone_four, dealer_four)


@kernel
def _write_views(games: Array, index: Array, seat: int, views: Array) -> None:
    for i, place in enumerate(index):
        game = games[place]
        write_view(game, game.turn if seat == NONE else seat, views[i])


@allocating_kernel
def _waiting_for(games: Array, seat: int, first: int, stop: int) -> Array:
    index = np.empty(stop - first, np.int64)
    found = 0
    for place in range(first, stop):
        index[found] = place
        found += (games[place].turn == seat) & (games[place].phase != OVER)
    return index[:found]
