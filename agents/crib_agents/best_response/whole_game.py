"""The exact response to a player's play, made into a player of whole games."""

import numpy as np

from crib_agents.best_response.exploitability import DEALS_PER_HAND, walker_for
from crib_agents.best_response.holdings import after_discards, sample_holdings
from crib_agents.best_response.questions import Interview, check_time
from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.levels import Level
from crib_agents.players.shipped import shipped_player
from crib_agents.players.solution import BoardLimits, StrategyPlayer
from crib_agents.solver.build import build_tree
from crib_agents.solver.response import judge
from crib_env.cards import RANKS
from crib_env.engine.chance import stream_keys
from crib_env.rules import Rules

_V2_LIMITS, _V3_LIMITS = BoardLimits(endgame=8, most_cost=0.35), BoardLimits(30, 0)
_LAST_DEAL = 31  # No sampled deal begins nearer the end, where a player changes its ways.
_DEALER_LAG, _SPREAD = 6, 7  # About, in points: how the two scores stand before a deal.


def exact_response(
    player: Player, rules: Rules, hands: int, seed: int, time_limit: float | None
) -> StrategyPlayer:
    """Return the best response to a player's play, fitted to `hands` holdings along the board.

    A champion does the rest: champion-v4 against a blueprint model, and otherwise champion-v2.
    """
    tree, deals, fast = build_tree(RANKS), hands * DEALS_PER_HAND, player.without_search()
    # A value model searches only near the end, and a blueprint model all along.
    is_blueprint = isinstance(player, BlueprintPlayer | Level)
    asked = player if is_blueprint else fast
    rng, furthest = np.random.default_rng(seed), max(rules.target - _LAST_DEAL, 0)
    middles = rng.uniform(0, furthest, (deals, 1))
    scores = rng.normal(middles + np.array([_DEALER_LAG, -_DEALER_LAG]) / 2, _SPREAD)

    def interview(size: int, deals: int, samples: int | None) -> Interview:
        keys, openings = stream_keys(seed, "training"), scores.clip(0, furthest).astype(int)
        views = after_discards(fast, deals, keys, rules, openings)
        return Interview(asked, tree, [sample_holdings(role, size) for role in views], samples)

    trial, threads = interview(4, 4, None), cores() if fast.threadsafe else 1
    check_time(
        player, trial.seconds * hands / 4 / threads, time_limit, "Fewer --hands are quicker."
    )
    whole = interview(hands, deals, trial.samples)
    with walker_for(tree, whole.holdings, None) as walker:
        found = judge(walker, whole.table(None, None))
    partner, limits = ("champion-v4", _V3_LIMITS) if is_blueprint else ("champion-v2", _V2_LIMITS)
    return StrategyPlayer(found.response, shipped_player(partner), limits)
