"""The commands that seat a player: `play` for a person, and `bot` for a program."""

import sys
import threading
import webbrowser
from contextlib import suppress
from io import BufferedIOBase
from typing import TYPE_CHECKING, Annotated, cast

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    MoveTime,
    Scoring,
    Stinkhole,
    Target,
    prints_to_stderr,
    say,
)
from crib_agents.players import MOVE_TIME
from crib_env.errors import InputError, whole_number
from crib_env.rules import FULL_BOARD, Rules

if TYPE_CHECKING:
    from crib_agents.table.launch import Launcher


def play(
    player: Annotated[
        str | None, typer.Argument(help=f"By default novice, or whom you chose last. {PLAYER_HELP}")
    ] = None,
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

    terms = {"target": target, "stinkhole": stinkhole, "scoring": scoring}
    terms |= {"muggins": muggins, "match_to": match_to}

    def launch() -> "Launcher":
        from crib_agents.table.launch import Launcher

        return Launcher(player, terms, move_time)

    if terminal:
        return launch().play_in_terminal(grades)

    from crib_agents.table.home import home
    from crib_agents.table.server import startup
    from crib_agents.table.server.guards import lasting_token
    from crib_agents.table.server.startup import StartupApp

    startup_app = StartupApp(lasting_token(home()) if phone else None)
    with (
        startup.listen(startup.EVERYWHERE if phone else startup.LOOPBACK, port) as socket,
        suppress(KeyboardInterrupt),
        startup.serving(startup_app, socket) as wait,
    ):
        # A name may be wrong, and then no page should open.
        launcher = None if player is None else launch()
        _announce(socket.getsockname()[1], startup_app.token, browser)
        launcher = launcher or launch()
        launcher.serve_from(startup_app)
        launcher.prepare()
        wait()


def _announce(port: int, token: str | None, browser: bool) -> None:
    from crib_agents.table.server import startup

    ending = f":{port}/" + (f"?token={token}" if token else "")
    here = f"http://{startup.LOOPBACK}{ending}"
    print(f"The table is at {here}", flush=True)
    if token:
        import segno

        links = [f"http://{address}{ending}" for address in startup.network_addresses()]
        if not links:
            say("This machine seems to be on no network.")
        segno.make_qr([*links, here][0]).terminal(compact=True)
        print(*(f"On the same network: {link}" for link in links), sep="\n", flush=True)
    say("Ctrl-C closes it. Every move is saved.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()


def bot(player: Annotated[str, typer.Argument(help=PLAYER_HELP)]) -> None:
    """Serve a player over the bot protocol: JSON lines on standard input and output."""
    from crib_agents.players.external.protocol import serve
    from crib_agents.players.loading import load_player

    replies = sys.stdout
    with prints_to_stderr():
        serve(load_player(player), cast(BufferedIOBase, sys.stdin.buffer), replies)
