version: 1
algorithm: value
seed: 0
device: cpu
threads: 1
steps: 24000000
round_steps: 65536
rules:
  target: 121
  stinkhole: false
opponents:
  self: 1.0
snapshots: 0
validations: 10
validation_games: 200
evaluation_games: 2000
value:
  deals: 2048
  batch_size: 2048
  optimizer: muon
  learning_rate: 0.003
  weight_decay: 0.01
  points_weight: 0.5
  endgame_weight: 1.5
  trace: 0.5
  explore: 0.4
  explore_last: 0.1
  pegging_layers:
  - 192
  - 160
  - 128
  discard_layers:
  - 128
  - 128
  start: null
  search: true
