# The value learner, in a few minutes. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 1_500_000
opponents:
  self: 1
validation_games: 200
evaluation_games: 2_000
value:
  batch_size: 512
  search: true
