"""Runs the games at a table: it moves the opponent, and saves every move."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from crib_agents.players.spelling import newest_champion
from crib_agents.table.history import Damaged, History, Stale
from crib_agents.table.opponents import Opponents
from crib_agents.table.sitting import BOT, Saved, Setup, Sitting
from crib_env.errors import InputError

AWAY = "To finish your game against {}, start crib play as you did when you began it."


class Host:
    """At first, the game in hand is the newest; with `only`, the newest against that opponent."""

    def __init__(self, opponents: Opponents, history: History, only: str | None = None) -> None:
        self.opponents, self.history = opponents, history
        self._only, self._number = only, history.latest(only)
        self._kept: Sitting | None = None
        self.notices = list[str]()  # For the person, who has not been told them yet.
        self.bot_thread: ThreadPoolExecutor | None = None  # By default, the caller's.

    def current(self) -> Sitting | None:
        while self._number and not self._is_fresh(self._number):
            try:
                self._kept = self._load(self._number)
            except Damaged as damage:
                self.notices.append(str(damage))
                self._kept, self._number = None, self.history.latest(self._only)
        return self._kept

    def expect(self, number: int, step: int | None = None) -> Sitting:
        """The game in hand, if it is the one that the caller has in mind."""
        sitting = self.current()
        if sitting is None or sitting.number != number or step not in (None, sitting.step):
            raise Stale
        return sitting

    def finished(self, number: int) -> Sitting:
        sitting = self._load(number)
        if not sitting.over:
            raise InputError("That has to wait until the game is over.")
        return sitting

    def new_game(self, setup: Setup) -> Sitting:
        self.opponents.reload(setup.opponent)
        name = self.opponents.player(setup.opponent).name
        return self.begin(Saved(setup=setup, opponent_name=name))

    def begin(self, saved: Saved) -> Sitting:
        if saved.opponent == "champion":
            name = self.opponents.player("champion").name
            saved = saved.model_copy(update={"champion": newest_champion(), "opponent_name": name})
        saved = saved.model_copy(update={"content": self.opponents.content(saved.opponent)})
        self._number = self.history.add(saved)
        self._kept = Sitting(self._number, saved)
        return self.resume(self._kept)

    def resume(self, sitting: Sitting) -> Sitting:
        """Let the opponent move, if the game was left on its turn."""
        with self._saving(sitting):
            self._let_bot_move(sitting)
        return sitting

    def take_up(self, number: int) -> Sitting:
        """Make a stored game the one in hand."""
        sitting, entries = self._load(number), self.history.entries()
        if not self.opponents.has(sitting.saved.opponent):
            raise InputError(AWAY.format(sitting.saved.shown_name))
        first = sitting.saved.match or number
        later = (each for each in entries if each.first_of_match == first and each.number > number)
        if any(later):
            raise InputError("That match has gone on since. Resume its latest game.")
        self.history.take_up(number)
        self._number, self._kept = number, sitting
        return self.resume(sitting)

    def move(self, sitting: Sitting, move: str) -> None:
        if sitting.game.turn == BOT and not sitting.over:
            raise InputError("It is the opponent's turn.")
        with self._saving(sitting):
            sitting.move(move)
            self._let_bot_move(sitting)

    def _is_fresh(self, number: int) -> bool:
        return self._kept is not None and self._kept.step == self.history.step(number)

    def _load(self, number: int) -> Sitting:
        """To one who names an earlier champion, a game begun while it was the newest is theirs."""
        sitting = self.history.load(number)
        if sitting.saved.champion == self.opponents.first:
            setup = sitting.setup.model_copy(update={"opponent": self.opponents.first})
            sitting.setup = sitting.saved.setup = setup
        return sitting

    def _let_bot_move(self, sitting: Sitting) -> None:
        if sitting.game.turn == BOT and not sitting.over:
            bot = self.opponents.player(sitting.saved.opponent)
            try:
                if self.bot_thread:
                    self.bot_thread.submit(sitting.let_bot_move, bot).result()
                else:
                    sitting.let_bot_move(bot)
            except Exception as error:
                raise BotFailed(f"{bot.name} failed to move. The game is saved.") from error

    @contextmanager
    def _saving(self, sitting: Sitting) -> Iterator[None]:
        since = sitting.step
        try:
            yield
        finally:
            if sitting.step != since:
                self._kept = None  # Until it is known to match the store.
                self.history.save(sitting, since)
                self._kept = sitting


class BotFailed(InputError):
    """The reason is in its cause. That names the bot's cards, so a page is never sent it."""
