"""A small search bot: python search_bot.py [GAMES], or as py:search_bot.py:SearchBot"""

import random
import sys

from crib_agents import evaluate, load_player
from crib_env import Game


class SearchBot:
    """Tries each card in a few guessed deals, and plays the rest of the pegging at random."""

    def __init__(self, guesses=10):
        self.guesses = int(guesses)
        self.discard = load_player("heuristic").discard

    def play(self, view):
        # Every card meets the same guesses, so that their luck cancels.
        seeds = range(view.seed, view.seed + self.guesses)
        return max(view.legal, key=lambda card: sum(lead_after(view, card, s) for s in seeds))


def lead_after(view, card, seed):
    game, chance = Game.from_view(view, seed=seed), random.Random(seed)  # We are seat 0.
    game.play(card)
    while game.phase == "peg":
        game.step(chance.choice(game.legal_actions()))
    return game.scores[0] - game.scores[1]


if __name__ == "__main__":
    print(evaluate(SearchBot(), "greedy", games=int(sys.argv[1]) if len(sys.argv) > 1 else 200))
