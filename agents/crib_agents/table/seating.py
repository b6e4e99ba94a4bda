"""Sets a table up, for a terminal or for a page."""

from collections.abc import Callable
from pathlib import Path

from crib_agents.coach.commentary import Json
from crib_agents.coach.hints import warm_up
from crib_agents.table.doorway import Doorway
from crib_agents.table.history import History
from crib_agents.table.home import home
from crib_agents.table.host import BotFailed, Host
from crib_agents.table.opponents import Opponents
from crib_agents.table.sitting import Setup
from crib_agents.table.terminal import Terminal
from crib_env.errors import InputError


class Seating:
    """`player` is None if the person named nobody. `terms` are the rest of a `Setup`."""

    def __init__(self, player: str | None, terms: Json, move_time: float) -> None:
        self._history = History(home())
        self._opponents = Opponents(player or "champion", Path("runs"), move_time)
        self._setup = Setup.model_validate({"opponent": self._opponents.first, **terms})
        self._insist = player is not None or self._setup != Setup(opponent=self._opponents.first)

    def play_in_terminal(self, print_table: Callable[..., None], grades: bool = False) -> None:
        host = Host(self._opponents, self._history, self._opponents.first)
        try:
            Terminal(host, print_table, grades).run(self._setup)
        except BotFailed as failure:
            raise InputError(f"{failure}\n{failure.__cause__}") from None

    def open_behind(self, doorway: Doorway) -> None:
        from crib_agents.table.routes import make_app  # A terminal has no need of FastAPI.

        doorway.waiting = "Getting the coach ready. The first time, this takes a minute or two…"
        warm_up()
        host = Host(self._opponents, self._history)
        doorway.table = make_app(host, self._setup, self._insist, doorway.token)
