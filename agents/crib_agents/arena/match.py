"""A match: fixed blocks of paired games, shared among threads."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from crib_agents.arena.block import BLOCK_PAIRS, Block, play_block
from crib_agents.arena.result import Result, summarise
from crib_agents.arena.statistics import Tally
from crib_agents.players.base import Player
from crib_agents.players.names import load_player
from crib_env.engine.chance import Stream, stream_keys
from crib_env.errors import whole_number
from crib_env.rules import Rules, check_rules


def evaluate(
    a: object,
    b: object,
    games: int = 20_000,
    seed: int = 0,
    rules: Rules = Rules(),
    *,
    workers: int | None = None,
) -> Result:
    """Play `a` against `b`, each sequence of deals twice with the seats swapped.

    An odd number of `games` is rounded up. The result does not depend on `workers`.
    """
    return play_match((load_player(a), load_player(b)), games, seed, rules, workers)


def play_match(
    players: tuple[Player, Player],
    games: int,
    seed: int,
    rules: Rules,
    workers: int | None = None,
    stream: Stream = "evaluation",
    watch: Callable[[Tally], None] = lambda _: None,
) -> Result:
    """`watch` is shown the tally after each block."""
    check_rules(rules)
    seed, tally = whole_number("seed", seed), Tally(rules)
    pairs = (whole_number("games", games, 4) + 1) // 2
    workers = cores() if workers is None else whole_number("workers", workers, 1)
    keys = stream_keys(seed, stream)

    def play(first: int) -> Block:
        return play_block(players, keys, np.arange(first, min(first + BLOCK_PAIRS, pairs)), rules)

    firsts = range(0, pairs, BLOCK_PAIRS)
    # A user's own player may keep state, so it is called from the caller's thread alone.
    shared = workers > 1 and all(player.threadsafe for player in players)
    with threadpool_limits(1, "blas"):
        for block in _in_order(play, firsts, workers) if shared else map(play, firsts):
            tally.add(block)
            watch(tally)
    return summarise(players, tally, seed)


def _in_order(play: Callable[[int], Block], firsts: range, workers: int) -> Iterator[Block]:
    """Like an executor's `map`, but with only a few blocks in memory at once."""
    pool, running = ThreadPoolExecutor(workers), deque[Future[Block]]()
    try:
        for first in firsts:
            running.append(pool.submit(play, first))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
