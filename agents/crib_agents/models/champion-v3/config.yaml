version: 1
algorithm: blueprint
seed: 0
device: cpu
threads: 2
steps: 1800000
round_steps: 600000
rules:
  target: 121
  stinkhole: false
opponents:
  self: 1.0
snapshots: 0
validations: 1
validation_games: 200
evaluation_games: 2000
blueprint:
  ranks: all
  iterations: 60
  tremble: 0.01
  least_reach: 1.0e-07
  plays: 10000
