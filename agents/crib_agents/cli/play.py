import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    MoveTime,
    Scoring,
    Stinkhole,
    Target,
    print_table,
    say,
)
from crib_agents.players import MOVE_TIME
from crib_env.errors import InputError, whole_number
from crib_env.rules import FULL_BOARD, Rules

if TYPE_CHECKING:
    from fastapi import FastAPI


def play(
    player: Annotated[str | None, typer.Argument(help=f"Default champion. {PLAYER_HELP}")] = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Play here, as text.")] = False,
    port: Annotated[int | None, typer.Option(help="Default 8121, or the next free one.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    phone: Annotated[
        bool, typer.Option("--phone", help="Open the table to the local network, with a token.")
    ] = False,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    muggins: Annotated[bool, typer.Option("--muggins", help="Count your own hands.")] = False,
    match_to: Annotated[
        int, typer.Option(help="Play a match to this many points, by default 1-2-3.")
    ] = 0,
    scoring: Scoring = None,
    move_time: MoveTime = MOVE_TIME,
    grades: Annotated[
        bool, typer.Option("--grades", help="In the terminal, grade each discard at once.")
    ] = False,
) -> None:
    """Play a game yourself, in a browser or a terminal, with a coach."""
    Rules(target, stinkhole, scoring)
    whole_number("--match-to", match_to, 0, 99)
    whole_number("--port", port or 0, 0, 65535)
    if terminal and phone:
        raise InputError("--phone is for the browser, so it does not go with --terminal.")
    if grades and not terminal:
        raise InputError("--grades goes with --terminal. In the browser, it is under Options.")

    from crib_agents.coach.hints import warm_up
    from crib_agents.table.history import History, home
    from crib_agents.table.host import BotFailed, Host
    from crib_agents.table.opponents import Opponents
    from crib_agents.table.sitting import Setup

    history, opponents = History(home()), Opponents(player or "champion", Path("runs"), move_time)
    terms = {"target": target, "stinkhole": stinkhole, "muggins": muggins, "match_to": match_to}
    setup = Setup.model_validate({"opponent": opponents.first, "scoring": scoring, **terms})
    if terminal:
        from crib_agents.table.terminal import Terminal

        try:
            Terminal(Host(opponents, history, opponents.first), print_table, grades).run(setup)
        except BotFailed as failure:
            raise InputError(f"{failure}\n{failure.__cause__}") from None
        return

    from crib_agents.table.guards import lasting_token
    from crib_agents.table.routes import make_app

    warm_up()
    token = lasting_token(home()) if phone else None
    insist = player is not None or setup != Setup(opponent=opponents.first)
    _serve(make_app(Host(opponents, history), setup, insist, token), port, browser, token)


def _serve(app: "FastAPI", port: int | None, browser: bool, token: str | None) -> None:
    import segno

    from crib_agents.table import listener

    with listener.listen(listener.EVERYWHERE if token else listener.LOOPBACK, port) as socket:
        ending = f":{socket.getsockname()[1]}/" + (f"?token={token}" if token else "")
        here = f"http://{listener.LOOPBACK}{ending}"
        print(f"The table is at {here}", flush=True)
        if token:
            links = [f"http://{address}{ending}" for address in listener.network_addresses()]
            if not links:
                say("This machine seems to be on no network.")
            segno.make_qr([*links, here][0]).terminal(compact=True)
            print(*(f"On the same network: {link}" for link in links), sep="\n", flush=True)
        say("Ctrl-C closes it. Every move is saved.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()
        with suppress(KeyboardInterrupt):
            listener.run(app, socket)
