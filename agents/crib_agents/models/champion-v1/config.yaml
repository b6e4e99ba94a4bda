version: 1
algorithm: value
seed: 0
device: cpu
threads: 1
steps: 18000000
round_steps: 65536
rules:
  target: 121
  stinkhole: false
opponents:
  self: 1.0
snapshots: 0
validations: 10
validation_games: 400
evaluation_games: 20000
value:
  deals: 2048
  batch_size: 1024
  learning_rate: 0.0015
  weight_decay: 0.01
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
