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
  batch_size: 512
  learning_rate: 0.003
  weight_decay: 0.01
  trace: 0.5
  explore: 0.4
  explore_last: 0.1
  pegging_layers:
  - 4
  discard_layers:
  - 4
  start: null
  search: true
