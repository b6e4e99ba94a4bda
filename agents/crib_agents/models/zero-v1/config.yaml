version: 1
algorithm: rollouts
seed: 0
device: cpu
threads: 1
steps: 40960000
round_steps: 1024000
rules:
  target: 121
  stinkhole: false
  scoring: null
opponents:
  self: 1.0
snapshots: 0
validations: 20
validation_opponents:
- heuristic
validation_games: 10000
evaluation_games: 20000
rollouts:
  games: 2048
  tries: 4
  starters: 8
  played_share: 0.3
  discard_batch: 384
  play_batch: 1536
  learning_rate: 0.004
  weight_decay: 0.03
  points_weight: 0.06
  points_weight_last: 0.005
  explore_discards: 0.5
  explore_plays: 0.15
  discard_layers:
  - 128
  - 128
  - 64
  play_layers:
  - 192
  - 128
  - 64
  start: null
