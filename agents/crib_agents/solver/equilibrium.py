"""Running CFR to a tolerance, with a checkpoint so that it can be stopped."""

import logging
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crib_agents.solver.build import build_tree
from crib_agents.solver.cfr import CFR
from crib_agents.solver.deal import deal_of
from crib_agents.solver.passes import Walker, by_hand, entries, hand_of, sum_weights, weight
from crib_agents.solver.response import to_reach
from crib_agents.solver.strategy import Strategy
from crib_agents.solver.tree import PONE
from crib_agents.support.files import whole_file
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_version

VERSION = 1  # Of the checkpoint, and so of the order of the entries.
_SAVE_EVERY = 60  # Seconds.
_WHOLE = 2**16 - 1  # A probability of one, in a strategy's table.
# A decision point that the strategy's own play leads to less often is left open.
_LEAST_REACH = 1e-7


class Iteration(NamedTuple):
    iterations: int
    exploitability: float  # As last measured, which is infinite at first.


class Equilibrium(NamedTuple):
    strategy: Strategy
    value: float  # Pone's.
    exploitability: float
    iterations: int
    decision_points: int


def find_equilibrium(
    ranks: str,
    tolerance: float,
    workers: int | None = None,
    checkpoint: Path | None = None,
    progress: Callable[[Iteration], None] = lambda step: None,
) -> Equilibrium:
    """Run CFR until the exploitability is at most `tolerance`.

    The result is the same on any number of `workers`, and whether or not it was stopped.
    """
    tree = build_tree(ranks)
    with Walker(tree, deal_of(tree), workers) as walker:
        cfr = CFR(walker)
        if checkpoint and checkpoint.exists():
            _restore(cfr, checkpoint)
            logging.getLogger("crib_env").info("Going on from iteration %d.", cfr.iterations)
        try:
            exploitability = _run(cfr, tolerance, checkpoint, progress)
        except KeyboardInterrupt:
            if checkpoint:
                _save(cfr, checkpoint)
            raise
        iterations, average = cfr.iterations, cfr.average
        del cfr  # Its regrets make room for the strategy.
        value = walker.value(PONE, average, average)
        to_reach(walker, average)
        table = np.zeros(tree.entries, np.uint16)
        _to_probabilities(tree.nodes, average, table, by_hand())
    return Equilibrium(
        Strategy.of(tree, table), value, exploitability, iterations, tree.decision_points
    )


def _run(
    cfr: CFR, tolerance: float, checkpoint: Path | None, progress: Callable[[Iteration], None]
) -> float:
    exploitability, saved = np.inf, time.monotonic()
    # Ctrl-C reaches only the main thread. So this one ends its iteration, which can then be saved.
    with ThreadPoolExecutor(1) as worker:
        while True:
            if _is_measured(cfr.iterations):
                least, most = worker.submit(cfr.bounds).result()
                exploitability = (most - least) / 2
            progress(Iteration(cfr.iterations, exploitability))
            if exploitability <= tolerance:
                return exploitability
            if checkpoint and time.monotonic() - saved > _SAVE_EVERY:
                _save(cfr, checkpoint)
                saved = time.monotonic()
            worker.submit(cfr.iterate).result()


def _is_measured(iterations: int) -> bool:
    """Whether to measure now. That costs about an iteration, so it is done ever more seldom."""
    return iterations > 0 and iterations % (5 * max(iterations // 100, 1)) == 0


def _save(cfr: CFR, path: Path) -> None:
    about: dict[str, Any] = {
        "version": VERSION,
        "ranks": cfr.walker.tree.ranks,
        "iterations": cfr.iterations,
    }
    with whole_file(path) as file:
        np.savez(file, allow_pickle=False, regrets=cfr.regrets, average=cfr.average, **about)


def _restore(cfr: CFR, path: Path) -> None:
    try:
        with np.load(path) as saved:
            version, ranks = saved["version"].tolist(), str(saved["ranks"])
            fits = version == VERSION and ranks == cfr.walker.tree.ranks
            if fits:
                cfr.iterations = int(saved["iterations"])
                cfr.regrets, cfr.average = (
                    saved[name].astype(np.float32, copy=False).reshape(cfr.regrets.shape)
                    for name in ("regrets", "average")
                )
    except (ValueError, TypeError, KeyError, OSError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is damaged, or is not a checkpoint. Move it away to start again."
        ) from None
    check_version(path, version, VERSION)
    if not fits:
        raise InputError(
            f"{path} is part of a solution for the ranks {ranks}. Choose another --out."
        )


@kernel
def _to_probabilities(nodes: Array, reach: Array, table: Array, totals: Array) -> None:
    for node in nodes:
        sum_weights(node, reach, totals)
        for entry in entries(node):
            total = totals[hand_of(node, entry)]
            if total > _LEAST_REACH:
                table[entry] = round(_WHOLE * weight(reach, entry) / total)
