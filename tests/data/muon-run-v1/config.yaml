version: 1
algorithm: value
seed: 0
device: cpu
threads: 1
steps: 512
round_steps: 256
rules:
  target: 121
  stinkhole: false
opponents:
  self: 1.0
snapshots: 0
validations: 1
validation_games: 4
evaluation_games: 20
value:
  deals: 128
  batch_size: 2048
  optimizer: muon
  learning_rate: 0.006
  weight_decay: 0.01
  points_weight: 1.0
  endgame_weight: 1.0
  trace: 0.5
  explore: 0.4
  explore_last: 0.1
  pegging_layers:
  - 4
  discard_layers:
  - 4
  start: null
  search: true
