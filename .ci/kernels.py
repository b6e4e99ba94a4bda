"""Fills numba's cache by using each part once, briefly. It needs only the base install.

python .ci/kernels.py training   what `make train` will use
python .ci/kernels.py all        what the tests will use
"""

import sys

import gymnasium

import crib_env
from crib_agents import evaluate, exploitability, rollout, solve


def training() -> None:
    env = gymnasium.make_vec(
        "Cribbage-v0", 2, observation="features", reward="skill", episode="deal", skip_forced=True
    )
    env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))
    evaluate("greedy", "heuristic", 4, adjust=True, workers=1)


def the_rest() -> None:
    from crib_agents.coach.analysis import warm_up

    for name in ("champion", "champion-v2:sample", "zero"):
        evaluate(name, "greedy", 4, workers=1)
    warm_up()
    for observation, reward in (("cards", "win"), ("features", "skill")):
        env = crib_env.vector_env(2, observation=observation, reward=reward)
        env.step(env.reset(seed=0).action_mask.argmax(1))
    rollout(env.take([0], cuts=[1]), "zero", env.observe().action_mask.argmax(1)[:1])
    rollout(crib_env.from_views(env.views()), "heuristic")
    solved = solve("56T", tolerance=0.5, workers=1)
    exploitability(solved.player, "56T", workers=1)
    evaluate(solved.player, "heuristic", 4, ranks="56T", workers=1)


if __name__ == "__main__":
    training()
    if sys.argv[1:] != ["training"]:
        the_rest()
