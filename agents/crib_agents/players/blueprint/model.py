"""What a blueprint model's file holds: its tables, and the numbers by which it plays."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from crib_agents.players.blueprint.deal_counts import DealCounts
from crib_agents.players.blueprint.pegging_table import TOTALS, empty_pegging_table
from crib_agents.players.model_file import Model
from crib_agents.players.value.settings import read_settings
from crib_agents.solver.strategy import TABLE_VERSION, Strategy
from crib_env.cards import parse_ranks
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_version
from crib_env.rules import FULL_BOARD

_Share = Annotated[float, Field(gt=0, lt=1)]
_ByNeed = tuple[_Share, _Share, _Share, _Share]
_EFFORT = 6


class SearchSettings(BaseModel):
    """The numbers by which a blueprint model plays. The defaults are for new models only."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # What a point counts for beside the chance to win, so that a decided game is still played well.
    point_worth: _Share = 0.0001

    # Near the end all play for the board, as no blueprint does. So three settings are given at each
    # of these `needs`, and go in straight lines between. The lesser of the two needs counts.
    needs: tuple[int, int, int, int] = (8, 20, 32, 60)

    # A card is played in proportion to (the blueprint's rate + floor) × exp(worth / temperature),
    # and never if that comes to less than `least_rate`.
    temperatures: _ByNeed = (0.0007, 0.0015, 0.003, 0.008)
    floor: _Share = 0.01
    least_rate: Annotated[float, Field(ge=0, lt=0.25)] = 0.02
    sampling_temperature: _Share = 0.003  # `:sample` adds it, and uses it for discards too.

    # The opponent may be anyone: it may keep any hand, and slip into any card.
    keep_floors: _ByNeed = (0.6, 0.08, 0.03, 0.03)  # The average hand is kept at a rate of 1.
    epsilons: _ByNeed = (0.5, 0.4, 0.1, 0.05)
    least_weight: Annotated[float, Field(ge=0, le=0.1)] = 0.002  # See `thin_range`.

    # Until a seat needs no more than this, a discard is only worked out if its hand and crib are
    # within `widest_gap` points of the best.
    endgame: int = 30
    widest_gap: Annotated[float, Field(ge=0)] = 3.0

    def at_every_need(self, setting: _ByNeed) -> Array:
        """Return a setting interpolated at every need, float64[122]."""
        return np.asarray(np.interp(np.arange(FULL_BOARD + 1), self.needs, setting))


class Contents(NamedTuple):
    strategy: Strategy
    pegging_table: Array
    deal_counts: DealCounts
    settings: SearchSettings

    @classmethod
    def empty(cls, ranks: str) -> "Contents":
        """Return contents that know nothing, and still play: for points, against random cards."""
        # One dummy node, with the key 0, which no real node has.
        index = (np.zeros(1, kind) for kind in ("i8", "u4", "u1", "u1", "u1"))
        strategy = Strategy(ranks, *index)
        return cls(strategy, empty_pegging_table(), DealCounts.empty(), SearchSettings())

    def to_model(self) -> Model:
        architecture = {
            "kind": "blueprint",
            "table_version": TABLE_VERSION,
            "ranks": self.strategy.ranks,
            "settings": self.settings.model_dump(mode="json"),
        }
        return Model(architecture, self.strategy.arrays(_EFFORT) | self._counts())

    def _counts(self) -> dict[str, Array]:
        """Return the deal counts and the pegging table, under the names that model files use."""
        deal_counts = {
            f"census.{name}": counts for name, counts in self.deal_counts._asdict().items()
        }
        return deal_counts | {"prospects": self.pegging_table}

    @classmethod
    def of(cls, model: Model) -> "Contents":
        """Read a model's contents. Compiled code trusts the shapes, so they are checked here."""
        about, weights = model.architecture, model.weights
        check_version("its table", about.get("table_version"), TABLE_VERSION)
        ranks = parse_ranks(about.get("ranks"))
        for name, blank in cls.empty(ranks)._counts().items():
            found = weights.get(name)
            if found is None or not _is_like(found, blank):
                raise InputError(f"{name} is missing or damaged")
        strategy = Strategy.from_arrays(ranks, weights, np.uint8)
        if not weights["prospects"][:, :, TOTALS].any(axis=(2, 3)).all():
            raise InputError("prospects is damaged")
        deal_counts = DealCounts(*(weights[f"census.{name}"] for name in DealCounts._fields))
        settings = read_settings(about.get("settings"), SearchSettings)
        return cls(strategy, weights["prospects"], deal_counts, settings)


def _is_like(array: Array, blank: Array) -> bool:
    fits = array.shape == blank.shape and array.dtype == blank.dtype
    return bool(fits and array.min() >= 0 and array.max() < np.inf)
