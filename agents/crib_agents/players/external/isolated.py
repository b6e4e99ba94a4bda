"""A `py:` bot in a process of its own, so that no two copies of it share any memory."""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from threading import Lock
from typing import IO, Any, Self, cast

from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.process import end_process
from crib_agents.players.external.worker import TRAITS
from crib_agents.support.user_code.program import callers_path
from crib_env.engine.rows import Array
from crib_env.errors import InputError

_GRACE = 5.0  # Seconds for an idle bot to end by itself, and so to close its files.

# It takes the caller's `sys.path` first, since crib-env itself may be found only there.
_START = (
    "import os, pickle, sys; requests = open(os.dup(0), 'rb'); sys.path[:] = pickle.load(requests);"
    "from crib_agents.players.external.worker import main; main(requests)"
)


class BotTraceback(Exception):
    """The cause of an error from a bot's process. Its text is the traceback there."""


class IsolatedPlayer(Player):
    """A player whose bot runs in another process. Any thread may ask it, but one at a time."""

    threadsafe = False
    bundle: Bundle

    def __init__(self, bundle: Bundle, processes: int) -> None:
        self.name, self.bundle, self.sha256 = bundle.name, bundle, bundle.sha256
        self._unasked = [_Process(bundle) for _ in range(processes)]
        self._process: _Process | None = None
        try:
            # The others wait for the first, which may be making files that they will read.
            self._traits = self._unasked[0].traits()
            for process in self._unasked[1:]:
                process.load()
        except BaseException:
            self.close()
            raise
        for trait in TRAITS:
            setattr(self, trait, self._traits[trait])
        for name, texts in self._traits["texts"].items():  # Running it may have found more.
            bundle.codes[name].program.texts.update(texts)

    @property
    def needs_callers_thread(self) -> bool:
        return False

    @property
    def gives_probabilities(self) -> bool:
        return bool(self._traits["gives_probabilities"])

    def another(self) -> Self:
        """Return a copy that has seen nothing. Its process starts at once."""
        twin = copy(self)
        twin._unasked, twin._process = [], self._new_process()
        twin._process.load()
        return twin

    def moves(self, views: Array) -> Array:
        return cast(Array, self._ask("moves", views))

    def action_probabilities(self, views: Array) -> Array:
        return cast(Array, self._ask("action_probabilities", views))

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:
        if self.has_memory and self._process and not self._process.stopped:
            self._ask("forget", None if episode_ids is None else list(episode_ids))

    def fingerprint(self) -> str | None:
        return cast(str | None, self._traits["fingerprint"])

    def close(self) -> None:
        for process in filter(None, [self._process, *self._unasked]):
            process.stop()
        self._unasked.clear()

    def _new_process(self) -> "_Process":
        return self._unasked.pop(0) if self._unasked else _Process(self.bundle)

    def _ask(self, method: str, argument: object) -> Any:
        if self._process is None or self._process.stopped:
            self._process = self._new_process()
        return self._process.ask(method, argument)


class _Process:
    """A bot's process, which runs `worker.main` and is spoken to in pickles."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._traits, self._asking = bundle, dict[str, Any](), Lock()
        # Two copies think at once, and torch's threads spin if there are more of them than cores.
        environment = {"OMP_NUM_THREADS": str(max(cores() // 2, 1))} | os.environ
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._end = weakref.finalize(self, _end, self._child, self._asking, os.getpid())
        self._send(callers_path())
        self._send(pickle.dumps(bundle))
        self._is_loading = False

    @property
    def stopped(self) -> bool:
        return not self._end.alive

    def stop(self) -> None:
        self._end()

    def load(self) -> None:
        """Tell the process to run the bot's code. Until then it imports only libraries."""
        if not self._is_loading:
            self._is_loading = True
            self._send(("load", None))

    def traits(self) -> dict[str, Any]:
        """Wait until the bot is loaded, and return what the arena must know of it."""
        self.load()
        self._traits = self._traits or self._receive()
        return self._traits

    def ask(self, method: str, argument: object) -> Any:
        self.traits()
        self._send((method, argument))
        return self._receive()

    def _send(self, message: object) -> None:
        pipe = cast(IO[bytes], self._child.stdin)
        with suppress(OSError, ValueError):  # It has ended, and reading its answer will tell.
            pipe.write(pickle.dumps(message))
            pipe.flush()

    def _receive(self) -> Any:
        try:
            with self._asking:
                answer, sources, error, trace = pickle.load(cast(IO[bytes], self._child.stdout))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            status = self._child.returncode
            raise InputError(f"{self._bundle.name} ended with status {status}.") from None
        except KeyboardInterrupt:
            end_process(self._child, 0)  # Its late answer would be taken for the next one.
            self.stop()
            raise
        if sources:
            self._bundle.sources.update(sources)
        if error:
            raise error from BotTraceback(trace)
        return answer


def _end(child: subprocess.Popen[bytes], asking: Lock, owner: int) -> None:
    if os.getpid() != owner:  # A fork of the caller has no say.
        return
    with suppress(OSError):
        cast(IO[bytes], child.stdin).close()
    end_process(child, 0 if asking.locked() else _GRACE)
    with asking:
        cast(IO[bytes], child.stdout).close()
