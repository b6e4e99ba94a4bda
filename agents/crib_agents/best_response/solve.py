"""Solving the pegging game, and the solution as a player."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.loading import load_player
from crib_agents.players.model_file import check_model_output, read_model
from crib_agents.players.solution import StrategyPlayer
from crib_agents.solver.equilibrium import Iteration, find_equilibrium
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import versions, write_whole
from crib_agents.support.outputs import Kind
from crib_env.cards import parse_ranks
from crib_env.errors import InputError

VERSION = 1
LEAST_TOLERANCE = 1e-5
_FIGURES = ("ranks", "value", "exploitability", "iterations", "decision_points")


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Displayed):
    """A solution of the pegging game, as `solve` returns it.

    Figures are in net points a deal. `value` is pone's, when `player` plays both seats.
    """

    ranks: str
    value: float
    exploitability: float
    iterations: int
    decision_points: int
    player: Player = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return what `crib solve --json` prints."""
        figures = {name: getattr(self, name) for name in _FIGURES}
        return {"version": VERSION, **figures, "versions": versions()}

    def summary(self) -> list[str | Table]:
        return [
            f"The pegging game of {self.ranks} has {self.decision_points:,} decision points.",
            f"After {self.iterations:,} iterations, pone nets {self.value:+z.4f} points a deal, "
            f"and a best response gains {self.exploitability:z.5f}.",
        ]


def solve(
    ranks: str = "all",
    tolerance: float = 0.001,
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    progress: Callable[[Iteration], None] = lambda step: None,
) -> Solution:
    """Find a strategy for the pegging game that gives away at most `tolerance` points a deal.

    `out` is a file for it, which is a player. The same call then goes on where it was stopped.
    """
    ranks, path = parse_ranks(ranks), None if out is None else Path(out).expanduser()
    if isinstance(tolerance, bool) or not (
        isinstance(tolerance, Real) and LEAST_TOLERANCE <= tolerance < 100
    ):
        raise InputError(
            f"The tolerance is in points a deal, from {LEAST_TOLERANCE:.5f}, which is as fine as "
            f"the solver's numbers go, up to 100; not {tolerance!r}."
        )
    if path and path.exists() and (figures := _saved(path, ranks))["exploitability"] <= tolerance:
        logging.getLogger("crib_env").info("%s is solved already.", path)
        return Solution(**figures, player=load_player(path))
    # `_saved` has refused any file there that is not a solution.
    path = path and check_model_output(path, Kind("a solution", lambda _: True))
    checkpoint = path.with_name(f"{path.name}.checkpoint") if path else None
    strategy, *numbers = find_equilibrium(ranks, tolerance, workers, checkpoint, progress)
    figures = dict(zip(_FIGURES, (ranks, *numbers), strict=True))
    player = StrategyPlayer(strategy, Baseline("heuristic"))
    if not (path and checkpoint):
        return Solution(**figures, player=player)
    write_whole(path, player.to_model({"solution": figures}).to_bytes())
    checkpoint.unlink(missing_ok=True)
    return Solution(**figures, player=load_player(path))


def _saved(path: Path, ranks: str) -> dict[str, Any]:
    try:
        saved = read_model(path)[0].origin["solution"]
        figures = {name: saved[name] for name in _FIGURES}
    except (InputError, KeyError, TypeError):
        figures = {}
    if figures.get("ranks") != ranks:
        raise InputError(
            f"{path} is not a solution for these ranks, and is never overwritten. "
            "Choose another --out."
        )
    return figures
