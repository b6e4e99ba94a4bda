import numpy as np

import crib_agents
import crib_env
from crib_agents import Policy, exploitability
from crib_env import Observation
from helpers import random_actions


def test_a_player_is_asked_about_exactly_the_views_that_the_engine_shows():
    def note(views):
        asked.update(views)
        return np.zeros((len(views), 1))

    asked, shown, rng = set(), set(), np.random.default_rng(0)
    found = exploitability(
        Policy(lambda _, masks: masks, Observation("note", 1, note), "probabilities"), "59K"
    )
    env = crib_env.vector_env(2048, episode="pegging", ranks="59K")
    now = env.reset(seed=0)
    for _ in range(160):
        views = env.views()[now.action_mask.sum(1) > 1]
        views.rows["seed"] = views.rows["episode_id"] = 0
        shown.update(
            views[np.unique(views.rows.view(f"V{views.rows.itemsize}"), return_index=True)[1]]
        )
        now = env.step(random_actions(now.action_mask, rng))
    assert shown <= asked
    assert len(shown) > 0.98 * len(asked)
    assert found.questions == len(asked) == crib_agents.solve("59K", 1).decision_points
