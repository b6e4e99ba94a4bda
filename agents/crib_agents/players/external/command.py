"""Any program that speaks the bot protocol, as a player."""

import json
import os
import shutil
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.external.objects import checked_move
from crib_agents.players.external.process import BotFault, BotProcess, BotProcesses, excerpt
from crib_agents.players.external.request import write_request
from crib_env.engine.rows import Array
from crib_env.errors import IllegalMove, InputError
from crib_env.view import View, unpack_views

_SIX = "2S", "5C", "5H", "9C", "JD", "KH"
_ANY_VIEW = View(phase="discard", hand=_SIX, legal=_SIX, dealer=False)


class CommandPlayer(Player):
    slow = True

    def __init__(self, command: Sequence[str], move_time: float) -> None:
        if not (program := shutil.which(command[0])):
            raise InputError(f'Cannot run "{command[0]}": {_why_not(command[0])}.')
        self.name, self.move_time = command[0], move_time
        # By its name alone, Windows would start only an .exe, and not a .cmd or a .bat.
        self._command = [program, *command[1:]]
        self._processes = BotProcesses(self._command)

    def moves(self, views: Array) -> Array:
        asked, moves = unpack_views(views), list[int]()
        requests, bot = [write_request(view) for view in asked], self._processes.mine()
        try:
            for reply in bot.ask(requests, self.move_time):
                view = asked[len(moves)]
                moves.append(checked_move(self.name, view, _cards(view, reply)))
        except KeyboardInterrupt:
            bot.stop()  # Its late replies would answer the next requests.
            raise
        except (BotFault, IllegalMove) as fault:
            bot.stop()
            kind = IllegalMove if isinstance(fault, IllegalMove) else InputError
            what = str(fault) if kind is IllegalMove else f"{self.name} {fault}."
            position = requests[min(len(moves), len(requests) - 1)]
            raise kind(f"{what}\nThe position: {position}\n{bot.last_words()}") from None
        return np.array(moves, np.int64)

    def fingerprint(self) -> str | None:
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str | None:
        """The bot's fingerprint, asked of a process of its own so that no game depends on it."""
        bot = BotProcess(self._command)
        try:
            [reply] = bot.ask([write_request(_ANY_VIEW)], self.move_time)
            return str(json.loads(reply)["fingerprint"] or "") or None
        except (BotFault, ValueError, TypeError, KeyError, RecursionError):
            return None  # Any fault shows when it plays.
        finally:
            bot.stop()

    def close(self) -> None:
        self._processes.stop()


def _why_not(program: str) -> str:
    if not os.path.isfile(program):
        return "it was not found"
    if os.access(program, os.X_OK):
        return f"it is not on the PATH. For the one in this folder, write cmd:./{program}"
    return "it is not executable"


def _cards(view: View, reply: bytes) -> object:
    key = "discard" if view.phase == "discard" else "play"
    try:
        return json.loads(reply)[key]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BotFault(f'wrote {excerpt(reply)}, which is not JSON with a "{key}"') from None
