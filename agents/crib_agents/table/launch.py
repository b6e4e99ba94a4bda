"""Sets a table up, for a terminal or for a page."""

from pathlib import Path

from crib_agents.coach.analysis import warm_up
from crib_agents.coach.commentary import Json
from crib_agents.table.game import Setup
from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.opponents import Opponents
from crib_agents.table.server.startup import StartupApp
from crib_agents.table.session import BotFailed, Session
from crib_agents.table.terminal import Terminal
from crib_env.errors import InputError


class Launcher:
    """Opens the history and loads `player`, if one is named. `terms` are the rest of a `Setup`."""

    def __init__(self, player: str | None, terms: Json, move_time: float) -> None:
        self._history = History(home())
        self._opponents = Opponents(player or "champion", Path("runs"), move_time)
        self._setup = Setup.model_validate({"opponent": self._opponents.first, **terms})
        self._insist = player is not None or self._setup != Setup(opponent=self._opponents.first)

    def play_in_terminal(self, grades: bool = False) -> None:
        session = Session(self._opponents, self._history, self._opponents.first)
        try:
            Terminal(session, grades).run(self._setup)
        except BotFailed as failure:
            raise InputError(f"{failure}\n{failure.__cause__}") from None

    def serve_from(self, startup_app: StartupApp) -> None:
        from crib_agents.table.server.routes import make_app  # A terminal has no need of FastAPI.

        startup_app.waiting = "Getting the coach ready. The first time, this takes a minute or two…"
        warm_up()
        session = Session(self._opponents, self._history)
        startup_app.table = make_app(session, self._setup, self._insist, startup_app.token)
