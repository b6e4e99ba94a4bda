# The recipe of zero-v1: the same learner as zero, larger and for longer.
algorithm: rollouts
seed: 0
device: cpu
steps: 40_960_000
round_steps: 1_024_000
opponents:
  self: 1
validations: 20
validation_opponents: [heuristic]
validation_games: 10_000
rollouts:
  discard_batch: 384
  play_batch: 1_536
  learning_rate: 0.004
  weight_decay: 0.03
  points_weight_last: 0.005
  discard_layers: [128, 128, 64]
  play_layers: [192, 128, 64]
