"""MaskablePPO in your own script: python maskable_ppo.py [STEPS]"""

import sys

from sb3_contrib import MaskablePPO

from crib_agents import Policy, evaluate
from crib_agents.training import CribVecEnv

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
env = CribVecEnv(256, "heuristic", observation="features", reward="skill", skip_forced=True)
model = MaskablePPO(
    "MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=2, learning_rate=2e-3, gae_lambda=0.7
)
model.learn(steps)


def my_ppo(observations, masks):
    return model.predict(observations, action_masks=masks, deterministic=True)[0]


print(evaluate(Policy(my_ppo, observation="features"), "heuristic", games=2_000))
