"""One batch, shared out among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

Answer = TypeVar("Answer")

LEAST_ROWS = 512  # For fewer, waking a thread takes longer than the work.


def in_parts(work: Callable[[slice], Answer], rows: int, threads: int) -> list[Answer]:
    """Return what `work` gives for each part of `rows`, in order. The caller does the first."""
    parts = min(threads, rows // LEAST_ROWS)
    if parts < 2:
        return [work(slice(0, rows))]
    first, *rest = (slice(rows * i // parts, rows * (i + 1) // parts) for i in range(parts))
    futures = [_pool(threads - 1, os.getpid()).submit(work, part) for part in rest]
    try:
        answer = work(first)
    finally:
        wait(futures)  # Even after an error, none may write once the caller's lock is gone.
    return [answer, *(future.result() for future in futures)]


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Return a pool of threads: one for each process, since a fork leaves the threads behind."""
    return ThreadPoolExecutor(threads)
