# The recipe of champion-v3: three rounds of solving the play, and of discarding by the solution.
algorithm: blueprint
seed: 0
device: cpu
threads: 2
steps: 1_800_000
round_steps: 600_000
validations: 1
validation_games: 200
evaluation_games: 2_000
blueprint:
  iterations: 60
