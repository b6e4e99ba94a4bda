"""OpenSpiel's CFR+ on the pegging game, and its verdict on one of our players.

python docs/examples/open_spiel_cfr.py [RANKS [ITERATIONS]]
"""

import sys

import pyspiel
from open_spiel.python.algorithms.exploitability import exploitability

from crib_agents import load_player
from crib_env.envs.open_spiel import PlayerPolicy

ranks = sys.argv[1] if len(sys.argv) > 1 else "56T"
iterations = int(sys.argv[2]) if len(sys.argv) > 2 else 10
game = pyspiel.load_game("crib_env_pegging", {"ranks": ranks})

heuristic = PlayerPolicy(game, load_player("heuristic"))
print(f"heuristic is exploitable by {exploitability(game, heuristic):.4f} points a deal")

solver = pyspiel.CFRPlusSolver(game)
for _ in range(iterations):
    solver.evaluate_and_update_policy()
left = pyspiel.exploitability(game, solver.average_policy())
print(f"CFR+ after {iterations} iterations is exploitable by {left:.4f} points a deal")
