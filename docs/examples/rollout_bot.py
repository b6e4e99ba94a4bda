"""A search by rollouts: python rollout_bot.py [GAMES], or as py:rollout_bot.py:RolloutBot"""

import sys

import numpy as np

import crib_env
from crib_agents import evaluate, load_player, rollout


class RolloutBot:
    """Tries each card in many guesses at the hidden cards, and lets `heuristic` play on."""

    def __init__(self, guesses=200):
        self.guesses, self.heuristic = int(guesses), load_player("heuristic")
        self.discard = self.heuristic.discard

    def play(self, view):
        guesses = crib_env.from_views([view], self.guesses, seed=view.seed)  # We are seat 0.
        # Every card meets the same guesses, so that their luck cancels.
        branches = guesses.take(np.tile(np.arange(self.guesses), len(view.legal)))
        first = np.repeat([view.action(card) for card in view.legal], self.guesses)
        ends = rollout(branches, self.heuristic, first)
        won, lost = ends.winner == 0, ends.winner == 1
        worths = ends.scores[:, 0] - ends.scores[:, 1] + 20 * won - 20 * lost
        return view.legal[worths.reshape(-1, self.guesses).mean(axis=1).argmax()]


if __name__ == "__main__":
    print(evaluate(RolloutBot(), "heuristic", int(sys.argv[1]) if len(sys.argv) > 1 else 400))
