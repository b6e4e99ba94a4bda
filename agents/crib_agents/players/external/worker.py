"""The process of one copy of a `py:` bot. An `IsolatedPlayer` starts it."""

import gc
import os
import pickle
import re
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.objects import python_player
from crib_agents.support.user_code.sources import Sources

_LAST_WAIT = 10.0  # Seconds that a bot may go on after its caller has gone.
_SLOW_IMPORTS = {
    "^(import|from) torch": "torch",
    "^from crib_agents ": "crib_agents.players.policy.function",
}
TRAITS = "slow", "has_memory", "needs_whole_deal", "only_ranks"  # The caller copies these.


def main(requests: IO[bytes]) -> None:
    packed = pickle.load(requests)
    # The bot may print and read, so the pipes move to where it will not touch them.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    queue = SimpleQueue[tuple[str, Any] | None]()
    Thread(target=_listen, args=(requests, queue), daemon=True).start()

    _serve(_Bot(pickle.loads(packed)), queue, replies)
    # The bot's files are now closed. Python would take a third of a second over all else.
    gc.collect()
    gc.freeze()


def _serve(bot: "_Bot", queue: SimpleQueue[Any], replies: IO[bytes]) -> None:
    with suppress(BrokenPipeError), replies:
        bot.import_libraries()
        if queue.get() is None:
            return
        bot.answer(bot.load, replies)
        while request := queue.get():
            bot.answer(partial(getattr(bot.player, request[0]), request[1]), replies)
    if hasattr(bot, "player"):
        bot.player.close()


class _Bot:
    player: Player

    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._told = bundle, Sources()

    def import_libraries(self) -> None:
        """While waiting for another copy, make the slow imports that the bot will need."""
        codes = self._bundle.codes.values()
        text = "".join(
            each or "" for code in codes for each in (code.text, *code.modules().values())
        )
        for pattern, module in _SLOW_IMPORTS.items():
            # A bot may set variables that a library reads as it is imported.
            if re.search(pattern, text, re.MULTILINE) and "environ" not in text:
                with suppress(ImportError):
                    import_module(module)

    def load(self) -> dict[str, Any]:
        if self._bundle.address.kind == "py":
            self.player = python_player(self._bundle).named(self._bundle.name)
            codes = self._bundle.codes
        else:
            from crib_agents.players.loading import open_bundle  # Only a model needs numba.

            self.player, codes = open_bundle(self._bundle), {}
        return {
            **{trait: getattr(self.player, trait) for trait in TRAITS},
            "gives_probabilities": self.player.gives_probabilities,
            "fingerprint": self.player.fingerprint(),
            "texts": {name: code.program.texts for name, code in codes.items()},
        }

    def answer(self, work: Callable[[], object], replies: IO[bytes]) -> None:
        """Send what `work` gives or raises, and what the bot has read, if that is news."""
        answer, error, trace = None, None, ""
        try:
            answer = work()
        except (Exception, SystemExit) as failure:
            error, trace = (
                _portable(failure),
                "".join(traceback.format_exception(failure, limit=-2)),
            )
        news = None
        if self._bundle.sources != self._told:
            news = self._told = self._bundle.sources.copy()
        replies.write(pickle.dumps((answer, news, error, trace.rstrip())))
        replies.flush()


def _listen(requests: IO[bytes], queue: SimpleQueue[Any]) -> None:
    """Pass the requests on. End the process when the caller ends, even if the bot hangs."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            queue.put(pickle.load(requests))
    queue.put(None)
    time.sleep(_LAST_WAIT)
    os._exit(1)


def _portable(error: BaseException) -> BaseException:
    """Return an error that the caller can unpickle, though it has none of the bot's classes."""
    for kind in type(error).__mro__:
        if kind.__module__ in ("builtins", "crib_env.errors") and issubclass(kind, Exception):
            if kind is EOFError:  # The command line would take it for the user's Ctrl-D.
                continue
            with suppress(TypeError):
                twin = kind(str(error))
                twin.__notes__ = getattr(error, "__notes__", [])
                return twin
    return RuntimeError(repr(error))
