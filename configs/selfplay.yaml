# The value learner, in a few minutes. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 1_000_000
opponents:
  self: 1
validation_games: 200
evaluation_games: 2_000
value:
  batch_size: 2048
  optimizer: muon
  learning_rate: 6e-3
  points_weight: 1
  endgame_weight: 1
  search: true
