"""A bot's process, which may crash, hang or flood, and must take nothing else down with it."""

import os
import signal
import subprocess
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BufferedIOBase
from queue import Empty, SimpleQueue
from threading import Lock, Thread, get_ident
from typing import cast

from crib_agents.players.external.protocol import MAX_LINE, arriving_lines
from crib_env.errors import InputError

START_TIME = 10.0  # Seconds more for the first reply.
_GRACE = 0.5  # Seconds to end by itself, once its input is closed.
_TAIL = 2000  # Bytes of its standard error that are kept.
_LONGEST_WAIT = 1e6  # Seconds. A lock cannot wait for ever by the clock.


class BotFault(Exception):
    """What the bot did wrong, as words to follow its name."""


class BotProcess:
    """A running command. A thread serves each pipe, so that a full one never blocks the match."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise InputError(f'Cannot run "{command[0]}": {error.strerror}.') from None
        self._requests = SimpleQueue[bytes]()
        self._replies = SimpleQueue[bytes | BotFault]()
        self._asked, self._tail, self._stopping = 0, b"", Lock()
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        for work in (self._write, self._read):
            Thread(target=work, daemon=True).start()

    def ask(self, requests: list[str], move_time: float) -> Iterator[bytes]:
        """Send all the requests, and yield a reply for each. Raise `BotFault` if the bot fails."""
        wait = move_time + START_TIME if self._asked == 0 else move_time
        self._asked += len(requests)
        self._requests.put("".join(f"{request}\n" for request in requests).encode())
        for _ in requests:
            try:
                reply = self._replies.get(timeout=min(wait, _LONGEST_WAIT))
            except Empty:
                raise BotFault(
                    f"gave no reply in {wait:g} s. It must flush each reply, and --move-time "
                    "gives it longer"
                ) from None
            if isinstance(reply, BotFault):
                raise reply
            yield reply
            wait = move_time

    @property
    def stopped(self) -> bool:
        return self._stopping.locked()

    def stop(self) -> None:
        """End the process, and whatever it has started."""
        if not self._stopping.acquire(blocking=False):
            return
        self._requests.put(b"")
        end_process(self._process, _GRACE)

    def last_words(self) -> str:
        self._listener.join(_GRACE)
        lines = self._tail.decode(errors="replace").strip().splitlines()[-12:]
        if not lines:
            return "It wrote nothing to standard error."
        return "\n    ".join(["The end of its standard error:", *map(_printable, lines)])

    def _status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(_GRACE)
        return None

    def _write(self) -> None:
        with suppress(OSError), cast(BufferedIOBase, self._process.stdin) as pipe:
            while requests := self._requests.get():
                pipe.write(requests)
                pipe.flush()

    def _read(self) -> None:
        with cast(BufferedIOBase, self._process.stdout) as pipe:
            self._replies.put(self._pass_replies(pipe))

    def _pass_replies(self, pipe: BufferedIOBase) -> BotFault:
        answered = 0
        for lines in arriving_lines(pipe):
            for line in filter(bytes.strip, lines):
                answered += 1
                if len(line) > MAX_LINE:
                    return BotFault(f"flooded its output with a line of over {MAX_LINE:,} bytes")
                if answered > max(self._asked, 1):
                    return BotFault(f"flooded its output: nothing asked for {excerpt(line)}")
                self._replies.put(line)
        status = self._status()
        return BotFault("closed its output" if status is None else f"ended with status {status}")

    def _listen(self) -> None:
        with cast(BufferedIOBase, self._process.stderr) as pipe:
            while chunk := pipe.read1(1 << 16):
                self._tail = (self._tail + chunk)[-_TAIL:]


class BotProcesses:
    """A process for each thread that asks, so that one process sees a game from end to end.

    A copy or a fork starts its own.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._started: dict[tuple[int, int], BotProcess] = {}  # By owning process and thread.
        weakref.finalize(self, _stop_own, self._started)

    def mine(self) -> BotProcess:
        bot = self._started.get(owner := (os.getpid(), get_ident()))
        if bot is None or bot.stopped:
            bot = self._started[owner] = BotProcess(self._command)
        return bot

    def stop(self) -> None:
        _stop_own(self._started)

    def __reduce__(self) -> tuple[type, tuple[Sequence[str]]]:
        return type(self), (self._command,)


def end_process(process: subprocess.Popen[bytes], grace: float) -> None:
    """Give a process `grace` seconds to end by itself. Then end it, and whatever it has started."""
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(grace)
    finally:
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _stop_own(started: dict[tuple[int, int], BotProcess]) -> None:
    for owner in list(started):
        if owner[0] == os.getpid() and (bot := started.pop(owner, None)):
            bot.stop()


def excerpt(line: bytes) -> str:
    text = line.decode(errors="replace").strip()
    more = "..." if len(text) > 120 else ""
    return f"`{_printable(text[:120])}{more}`"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
