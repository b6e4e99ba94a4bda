"""Sets a table up, for a terminal or for a page."""

from pathlib import Path

from crib_agents.coach.analysis import warm_up
from crib_agents.coach.commentary import Json
from crib_agents.table.game import PERSON, Setup
from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.opponents import BEGINNERS, LINE_UP, Opponents
from crib_agents.table.practice import Practice
from crib_agents.table.server.startup import StartupApp
from crib_agents.table.session import BotFailed, Session
from crib_agents.table.terminal import Terminal
from crib_env.errors import InputError
from crib_env.game import Game


class Launcher:
    """Opens the history and loads `player`, if one is named. `terms` are the rest of a `Setup`."""

    def __init__(self, player: str | None, terms: Json, move_time: float) -> None:
        self._history = History(home())
        last = self._history.last_opponent()
        usual = last if last and last in LINE_UP else BEGINNERS
        self._opponents = Opponents(player or usual, Path("runs"), move_time)
        self._setup = Setup.model_validate({"opponent": self._opponents.first, **terms})
        self._insist = player is not None or self._setup != Setup(opponent=self._opponents.first)

    def play_in_terminal(self, grades: bool = False) -> None:
        session = Session(self._opponents, self._history, self._opponents.first)
        try:
            Terminal(session, grades).run(self._setup)
        except BotFailed as failure:
            raise InputError(f"{failure}\n{failure.__cause__}") from None

    def serve_from(self, startup_app: StartupApp) -> None:
        """Open the table, with no more made ready than it takes to deal."""
        from crib_agents.table.server.routes import make_app  # A terminal has no need of FastAPI.

        Game().view(PERSON)  # The deal is compiled now, or it would queue behind the coach.
        session = Session(self._opponents, self._history)
        startup_app.table = make_app(session, self._setup, self._insist, startup_app.token)

    def prepare(self) -> None:
        """While the person plays, compile the opponent and the coach, and grade earlier games."""
        if self._opponents.first in LINE_UP:  # A user's own bot is shown only real games.
            bot, game = self._opponents.player(self._opponents.first), Game(seed=0, dealer=0)
            while game.dealer == 0:
                game.step(int(bot.act([game.view(game.turn)])[0]))
        warm_up()
        Practice(self._history).grade_some()
