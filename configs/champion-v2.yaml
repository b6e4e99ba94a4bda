# The recipe of champion-v2. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 24_000_000
round_steps: 65_536
opponents:
  self: 1
validation_games: 200
evaluation_games: 2_000
value:
  batch_size: 2048
  optimizer: muon
  learning_rate: 3e-3
  points_weight: 0.5
  endgame_weight: 1.5
  pegging_layers: [192, 160, 128]
  discard_layers: [128, 128]
  search: true
