# The value learner, in a minute or two. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 655_360
opponents:
  self: 1
validations: 4
validation_games: 200
evaluation_games: 2_000
value:
  batch_size: 2048
  optimizer: muon
  learning_rate: 9e-3
  points_weight: 1
  endgame_weight: 1
  search: true
