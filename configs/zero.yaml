# Self-play from the cards alone, by rollouts. It takes no longer than quick.
algorithm: rollouts
seed: 0
device: cpu
steps: 1_200_000
round_steps: 300_000
opponents:
  self: 1
validations: 4
validation_opponents: [greedy, heuristic]
validation_games: 1_000
evaluation_games: 10_000
