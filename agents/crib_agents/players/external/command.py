"""Any program that speaks the bot protocol, as a player."""

import json
import os
import shutil
import weakref
from collections.abc import Sequence

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.external.objects import checked_move
from crib_agents.players.external.process import BotFault, BotProcess, excerpt
from crib_agents.players.external.protocol import write_request
from crib_env.engine.rows import Array
from crib_env.errors import IllegalMove, InputError
from crib_env.view import View, unpack_views


class CommandPlayer(Player):
    """Each thread that asks it gets a process of its own, started when first needed."""

    slow = True

    def __init__(self, command: Sequence[str], move_time: float) -> None:
        if not shutil.which(command[0]):
            cause = "it is not executable" if os.path.exists(command[0]) else "it was not found"
            raise InputError(f'Cannot run "{command[0]}": {cause}.')
        self.name, self.move_time, self._command = command[0], move_time, command
        self._idle: list[BotProcess] = []
        self._started: list[BotProcess] = []
        weakref.finalize(self, _stop_all, self._started)

    def moves(self, views: Array) -> Array:
        asked, moves = unpack_views(views), list[int]()
        requests, bot = [write_request(view) for view in asked], self._take_process()
        try:
            for reply in bot.ask(requests, self.move_time):
                view = asked[len(moves)]
                moves.append(checked_move(self.name, view, _cards(view, reply)))
        except (BotFault, IllegalMove) as fault:
            bot.stop()
            kind = IllegalMove if isinstance(fault, IllegalMove) else InputError
            what = str(fault) if kind is IllegalMove else f"{self.name} {fault}."
            position = requests[min(len(moves), len(requests) - 1)]
            raise kind(f"{what}\nThe position: {position}\n{bot.last_words()}") from None
        self._idle.append(bot)
        return np.array(moves, np.int64)

    def _take_process(self) -> BotProcess:
        try:
            return self._idle.pop()
        except IndexError:
            self._started.append(bot := BotProcess(self._command))
            return bot

    def close(self) -> None:
        self._idle.clear()
        _stop_all(self._started)


def _stop_all(bots: list[BotProcess]) -> None:
    while bots:
        bots.pop().stop()


def _cards(view: View, reply: bytes) -> object:
    key = "discard" if view.phase == "discard" else "play"
    try:
        return json.loads(reply)[key]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BotFault(f'wrote {excerpt(reply)}, which is not JSON with a "{key}"') from None
