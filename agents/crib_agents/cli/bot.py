import sys
from io import BufferedIOBase
from typing import Annotated, cast

import typer

from crib_agents.cli.common import PLAYER_HELP, prints_to_stderr


def bot(player: Annotated[str, typer.Argument(help=PLAYER_HELP)]) -> None:
    """Serve a player over the bot protocol: JSON lines on standard input and output."""
    from crib_agents.players.external.protocol import serve
    from crib_agents.players.names import load_player

    replies = sys.stdout
    with prints_to_stderr():
        serve(load_player(player), cast(BufferedIOBase, sys.stdin.buffer), replies)
