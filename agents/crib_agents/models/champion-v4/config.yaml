version: 1
algorithm: endgame
seed: 0
device: cpu
threads: 1
steps: 11776000
round_steps: 512000
rules:
  target: 121
  stinkhole: false
  scoring: null
opponents:
  self: 1.0
snapshots: 0
validations: 1
validation_opponents:
- random
- greedy
- heuristic
validation_games: 200
evaluation_games: 1000
endgame:
  deals: 512
  tries: 4
  slips: 0.05
  watched_share: 0.04
  search_within: 3
  pegging_rounds: 9
  searched_rounds: 2
  learning_rate: 0.002
  weight_decay: 0.03
  discard_layers:
  - 192
  - 128
  - 64
  play_layers:
  - 192
  - 64
  - 64
  keep_layers:
  - 64
  - 32
  start: null
