import threading
import webbrowser
from contextlib import suppress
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
    from crib_agents.table.seating import Seating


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

    terms = {"target": target, "stinkhole": stinkhole, "scoring": scoring}
    terms |= {"muggins": muggins, "match_to": match_to}

    def seat() -> "Seating":
        from crib_agents.table.seating import Seating

        return Seating(player, terms, move_time)

    if terminal:
        return seat().play_in_terminal(print_table, grades)

    from crib_agents.table import listener
    from crib_agents.table.doorway import Doorway
    from crib_agents.table.guards import lasting_token
    from crib_agents.table.home import home

    doorway = Doorway(lasting_token(home()) if phone else None)
    with (
        listener.listen(listener.EVERYWHERE if phone else listener.LOOPBACK, port) as socket,
        suppress(KeyboardInterrupt),
        listener.serving(doorway, socket) as wait,
    ):
        # A name may be wrong, and then no page should open.
        seating = None if player is None else seat()
        _announce(socket.getsockname()[1], doorway.token, browser)
        (seating or seat()).open_behind(doorway)
        wait()


def _announce(port: int, token: str | None, browser: bool) -> None:
    from crib_agents.table import listener

    ending = f":{port}/" + (f"?token={token}" if token else "")
    here = f"http://{listener.LOOPBACK}{ending}"
    print(f"The table is at {here}", flush=True)
    if token:
        import segno

        links = [f"http://{address}{ending}" for address in listener.network_addresses()]
        if not links:
            say("This machine seems to be on no network.")
        segno.make_qr([*links, here][0]).terminal(compact=True)
        print(*(f"On the same network: {link}" for link in links), sep="\n", flush=True)
    say("Ctrl-C closes it. Every move is saved.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()
