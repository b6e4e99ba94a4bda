"""Where work runs: on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import cycle, islice
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, Literal, Self, TypeVar

import loky

from crib_agents.support.extras import need_extra
from crib_agents.support.files import versions
from crib_env.errors import InputError, whole_number

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Local = Literal["caller", "one thread a lane", "threads", "processes"]

_CONNECT_TIME, _WORKER_TIME, _LOOK_TIME = 10, 60, 1  # Seconds.


class Executor:
    """Runs work on `workers` local cores, or with a `cluster` address on that cluster alone."""

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        self._workers = cores() if workers is None else whole_number("workers", workers, 1)
        self._client = None if cluster is None else _connect(cluster)
        self.remote = cluster is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()

    def map(
        self,
        work: Callable[[Item], Answer],
        items: Iterable[Item],
        local: Local,
        abandon: Callable[[], None] = lambda: None,
        lanes: int = 1,
    ) -> Generator[Answer, None, None]:
        """Yield what `work` gives for each item, in order, with only a few in memory at once.

        `local` is what does the work on this machine. `abandon` must make running work end soon.
        Items are dealt to `lanes` in turn, and no thread serves two lanes. With "one thread a
        lane", the items of a lane are therefore done in order.
        """
        if self._client:
            yield from _on_cluster(self._client, work, items)
        elif local == "processes":
            yield from _in_processes(work, list(items), self._workers)
        elif local == "caller" or self._workers == 1:
            yield from map(work, items)
        else:
            threads = max(self._workers // lanes, 1) if local == "threads" else 1
            with ExitStack() as stack:
                pools = [stack.enter_context(ThreadPoolExecutor(threads)) for _ in range(lanes)]
                stack.callback(abandon)
                turns, ahead = cycle(pools), 2 * threads * lanes
                yield from _in_order(
                    lambda item: next(turns).submit(work, item), items, lambda: ahead
                )


def cores() -> int:
    """Return how many cores this process may use, within any limit of its container."""
    return int(loky.cpu_count())


def _in_order(
    submit: Callable[[Any], Any], items: Iterable[Any], ahead: Callable[[], int]
) -> Generator[Any, None, None]:
    """Submit the items, and yield their results in order.

    `ahead` gives how many may wait behind the first. It is asked anew, since a cluster can grow.
    """
    running, waiting = deque[Any](), iter(items)
    try:
        while True:
            room = max(ahead() + 1 - len(running), 0)
            running.extend(map(submit, islice(waiting, room)))
            if not running:
                return
            if running[0].done():
                yield running.popleft().result()
            else:
                with suppress(TimeoutError):
                    running[0].exception(_LOOK_TIME)
    finally:
        for future in running:
            future.cancel()


def _in_processes(work: Any, items: list[Any], workers: int) -> Generator[Any, None, None]:
    if not items:
        return
    theirs, ours = multiprocessing.Pipe(duplex=False)
    # Unlike the standard pool, it does not run the caller's script again in each worker.
    pool = loky.ProcessPoolExecutor(
        min(workers, len(items)), initializer=_follow_caller, initargs=(theirs,)
    )

    def submit(item: Any) -> Any:
        with _ctrl_c_held():  # The pool starts its workers here.
            return pool.submit(work, item)

    try:
        yield from _in_order(submit, items, lambda: 2 * workers)
    except loky.BrokenProcessPool:
        raise InputError("A worker process was killed, perhaps for want of memory.") from None
    finally:
        pool.shutdown(kill_workers=True)
        ours.close()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Hold Ctrl-C back, here and in new processes, which would print a traceback as they start."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_caller(pipe: Connection) -> None:
    """End this worker when the caller ends, however it ends: that closes the pipe."""

    def wait() -> None:
        with suppress(BrokenPipeError):  # Windows reports a closed pipe so.
            pipe.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the caller too.
    Thread(target=wait, daemon=True).start()


def _on_cluster(client: Any, work: Any, items: Iterable[Any]) -> Generator[Any, None, None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    # As a task, not scattered: the scheduler keeps it, and can send it again if a worker dies.
    shared = client.submit(_first, _Opaque(work), pure=False)
    submit = partial(client.submit, _call, shared, pure=False)
    checked = set[str]()

    def ahead() -> int:
        threads = client.nthreads()
        if joined := threads.keys() - checked:
            # One that dies meanwhile has no version to give, and does no work either.
            for address, found in client.run(
                versions, workers=[*joined], on_error="ignore"
            ).items():
                _check_release(f"The worker at {address}", found)
            checked.update(joined)
        return 4 * int(sum(threads.values())) + 4

    try:
        yield from _in_order(submit, map(_Opaque, items), ahead)
    except KilledWorker:
        raise InputError("The same work was running each time that a worker died.") from None
    except (CancelledError, CommClosedError, ClosedClientError):
        raise InputError("The connection to the cluster was lost.") from None


class _Opaque:
    """A wrapper that keeps Dask from looking inside containers and dataclasses to rebuild them."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _first(work: _Opaque) -> _Opaque:
    return work


def _call(work: _Opaque, item: _Opaque) -> Any:
    return work.content(item.content)


def _connect(address: str) -> Any:
    need_extra("cluster")
    import distributed

    logging.getLogger("distributed").setLevel(logging.ERROR)
    client: Any = None
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIME, set_as_default=False)
        _check_release("The scheduler", client.run_on_scheduler(versions))
        client.wait_for_workers(1, timeout=_WORKER_TIME)
        for worker, found in client.run(versions).items():
            _check_release(f"The worker at {worker}", found)
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        if client:
            client.close()
        raise InputError(f"Cannot use the cluster at {address}: {error}") from None
    return client


def _check_release(who: str, found: dict[str, str]) -> None:
    if (theirs := found["crib-env"]) != (ours := versions()["crib-env"]):
        raise InputError(f"{who} runs crib-env {theirs}, and this is {ours}.")
