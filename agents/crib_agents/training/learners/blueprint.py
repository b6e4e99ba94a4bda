"""The blueprint learner: discard by the solved play, solve it for the hands kept, and repeat."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from crib_agents.players.blueprint.deal_counts import DealCounts, count_deals
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.pegging_table import sample_pegging_table
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.blueprint.strategy import Blueprint
from crib_agents.players.model_file import Model
from crib_agents.solver.build import check_room
from crib_agents.solver.hands import hands_of, orderings, rank_order
from crib_agents.solver.pruning import solve_blueprint
from crib_agents.training.config.schema import BlueprintSection
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.task import Round, Task
from crib_env.cards import parse_ranks
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import Array
from crib_env.engine.tables import PLACE
from crib_env.rules import Rules

_BATCH = 8192  # Deals.
_FIRST_DEALS = 1 / 4  # Of a round's, for each of the two counts before the first solve.


class BlueprintLearner(Learner):
    """A step is one deal of self-play. It has tables, and no network."""

    Settings = BlueprintSection

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._contents = Contents.empty(parse_ranks(task.settings.ranks))
        self._threads = torch.get_num_threads()
        check_room(self._contents.strategy.ranks)

    @classmethod
    def make_network(cls, task: Task) -> torch.nn.Module:
        return torch.nn.Module()

    def begin(self) -> None:
        """Count deals twice: against random throws, and then against those of the first count."""
        for _ in range(2):
            self._count(self.task.seed, int(self.round_steps * _FIRST_DEALS) + 1)
        self._solve()

    def learn(self, round: Round) -> dict[str, float]:
        """Count deals, and then solve. A solve for slightly other hands gives far more away."""
        before = self._contents
        habits, key = BlueprintPlayer(before).habits, stream_keys(round.seed, "training")[1]
        keeps = habits.keeps + habits.keep_floors[-1]
        with ThreadPoolExecutor(self._threads) as pool:
            pegging_table = sample_pegging_table(
                Blueprint.of(before.strategy), keeps, self.settings.plays, key, pool.map
            )
        self._contents = before._replace(pegging_table=pegging_table)
        changed = self._changed_discards(before, round.seed)
        self._count(round.seed, round.steps)
        return {"train/exploitability": self._solve(), "train/changed_discards": changed}

    def _solve(self) -> float:
        """Solve the play for the hands of the last count, and return its exploitability."""
        settings = self.settings
        strategy, exploitability = solve_blueprint(
            self._contents.strategy.ranks,
            self._shares(),
            settings.iterations,
            settings.tremble,
            settings.least_reach,
            self._threads,
        )
        self._contents = self._contents._replace(strategy=strategy)
        return exploitability

    def _shares(self) -> Array:
        """Return how often each hand of the solver's deck is kept, float64[role, hands]."""
        ranks = self._contents.strategy.ranks
        rows = PLACE[np.arange(4), np.sort(rank_order(ranks)[hands_of(4, len(ranks))])].sum(axis=1)
        kept, fair = self._contents.deal_counts.keeps.sum(axis=1)[:, rows], orderings(len(ranks))
        # A hand that nobody keeps still needs a strategy, and an answer.
        return np.asarray(kept + (1 + self.settings.tremble * kept.mean()) * fair / fair.mean())

    def _count(self, seed: int, deals: int) -> None:
        """Search is too slow to count with, and moves the totals little."""
        player = BlueprintPlayer(self._contents).without_search()
        count = partial(count_deals, player, stream_keys(seed, "training"))
        deal_counts = DealCounts.empty()
        with ThreadPoolExecutor(self._threads) as pool:
            for part in pool.map(count, np.array_split(np.arange(deals), deals // _BATCH + 1)):
                deal_counts = DealCounts(*map(np.add, deal_counts, part))
        self._contents = self._contents._replace(deal_counts=deal_counts)

    def _changed_discards(self, before: Contents, seed: int) -> float:
        """Return the share of discards that the last solve changed."""
        batch, index = Batch(_BATCH // 4, Rules()), np.arange(_BATCH // 4)
        batch.start(index, stream_keys(seed, "training"), index, Opening(dealer=1))
        views = batch.views(index)
        views["dealer"] = index % 2
        old, new = (BlueprintPlayer(each).moves(views) for each in (before, self._contents))
        return float(np.mean(old != new))

    def model(self) -> Model:
        return self._contents.to_model()

    def state(self) -> dict[str, Any]:
        return {name: torch.tensor(array) for name, array in self.model().weights.items()}

    def restore(self, state: dict[str, Any]) -> None:
        weights = {name: tensor.numpy() for name, tensor in state.items()}
        self._contents = Contents.of(replace(self.model(), weights=weights))
