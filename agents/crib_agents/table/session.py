"""Runs the games at a table: it moves the opponent, and saves every move."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from crib_agents.players.loading import versioned
from crib_agents.table.game import BOT, Saved, Setup, TableGame
from crib_agents.table.history import Damaged, History, Stale
from crib_agents.table.opponents import Opponents
from crib_env.errors import InputError


class Session:
    """Holds the game in hand: at first the newest, or the newest against the opponent `only`."""

    def __init__(self, opponents: Opponents, history: History, only: str | None = None) -> None:
        self.opponents, self.history = opponents, history
        self._only, self._number = only, history.latest(only)
        self._kept: TableGame | None = None
        # For the person, who has not been told them yet.
        self.notices = [history.repair] if history.repair else []
        self.bot_thread: ThreadPoolExecutor | None = None  # By default, the caller's.

    def current(self) -> TableGame | None:
        while self._number and not self._is_fresh(self._number):
            try:
                self._kept = self._load(self._number)
            except Damaged as damage:
                self.notices.append(str(damage))
                self._kept, self._number = None, self.history.latest(self._only)
        return self._kept

    def expect(self, number: int, step: int | None = None) -> TableGame:
        """Return the game in hand, if it is the one that the caller has in mind."""
        table_game = self.current()
        if table_game is None or table_game.number != number or step not in (None, table_game.step):
            raise Stale
        return table_game

    def new_game(self, setup: Setup) -> TableGame:
        self.opponents.reload(setup.opponent)
        name = self.opponents.player(setup.opponent).name
        return self.begin(Saved.new(setup, name))

    def begin(self, saved: Saved) -> TableGame:
        if (version := versioned(saved.opponent)) != saved.opponent:
            name = self.opponents.player(version).name
            saved = saved.model_copy(update={"version": version, "opponent_name": name})
        saved = saved.model_copy(update={"content": self.opponents.content(saved.opponent)})
        self._number = self.history.add(saved)
        self._kept = TableGame(self._number, saved)
        return self._kept

    def resume(self, table_game: TableGame) -> TableGame:
        """Let the opponent move, if the game was left on its turn."""
        if not table_game.bot_waits:
            with self._saving(table_game):
                self._let_bot_move(table_game)
        return table_game

    def take_up(self, number: int) -> TableGame:
        """Make a stored game the one in hand."""
        table_game, entries = self._load(number), self.history.entries()
        if absence := self.absence(table_game):
            raise InputError(absence)
        first = table_game.saved.match or number
        later = (each for each in entries if each.first_of_match == first and each.number > number)
        if any(later):
            raise InputError("That match has gone on since. Resume its latest game.")
        self.history.take_up(number)
        self._number, self._kept = number, table_game
        return self.resume(table_game)

    def absence(self, table_game: TableGame) -> str | None:
        """Say why a game or its match cannot go on, if its opponent is not here."""
        if self.opponents.has(table_game.saved.opponent):
            return None
        return (
            f"Your {'match' if table_game.setup.match_to else 'game'} against "
            f"{table_game.nickname} is saved, but that player is not at this table: its files have "
            "moved, or crib play was started without it or in another folder. To go on, start "
            "crib play as you did before."
        )

    def next_game(self, table_game: TableGame) -> TableGame:
        if not table_game.can_be_left:
            raise InputError("That has to wait until the game is over.")
        return self.begin(table_game.following())

    def swap_seats(self, table_game: TableGame) -> TableGame:
        if not table_game.over:
            raise InputError("That has to wait until the game is over.")
        return self.begin(table_game.from_other_seat())

    def move(self, table_game: TableGame, move: str) -> None:
        if table_game.bot_waits:
            table_game.view.action(move)  # A move that is refused must change nothing.
        elif table_game.game.turn == BOT and not table_game.over:
            raise InputError("It is the opponent's turn.")
        with self._saving(table_game):
            self._let_bot_move(table_game)
            table_game.move(move)
            self._let_bot_move(table_game)

    def _is_fresh(self, number: int) -> bool:
        return self._kept is not None and self._kept.step == self.history.step(number)

    def _load(self, number: int) -> TableGame:
        """Load a game. One begun against `champion` is also found under that one's version."""
        table_game = self.history.load(number)
        if table_game.saved.version == self.opponents.first:
            setup = table_game.setup.model_copy(update={"opponent": self.opponents.first})
            table_game.setup = table_game.saved.setup = setup
        return table_game

    def _let_bot_move(self, table_game: TableGame) -> None:
        if table_game.game.turn == BOT and not table_game.over:
            bot = self.opponents.player(table_game.saved.opponent)
            try:
                if self.bot_thread:
                    self.bot_thread.submit(table_game.let_bot_move, bot).result()
                else:
                    table_game.let_bot_move(bot)
            except Exception as error:
                raise BotFailed(f"{bot.name} failed to move. The game is saved.") from error

    @contextmanager
    def _saving(self, table_game: TableGame) -> Iterator[None]:
        since = table_game.step
        try:
            yield
        finally:
            if table_game.step != since:
                self._kept = None  # Until it is known to match the store.
                self.history.save(table_game, since)
                self._kept = table_game


class BotFailed(InputError):
    """The opponent failed to move. The cause names its cards, so no page is sent that."""
