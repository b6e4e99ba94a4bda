# The recipe of champion-v1. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 18_000_000
round_steps: 65_536
opponents:
  self: 1
validation_games: 400
value:
  learning_rate: 1.5e-3
  pegging_layers: [192, 160, 128]
  discard_layers: [128, 128]
  search: true
