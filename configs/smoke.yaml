# A few seconds, to check that training works here.
algorithm: ppo
seed: 0
device: cpu
steps: 32_768
round_steps: 8_192
opponents:
  heuristic: 1
  self: 1
validations: 2
validation_games: 200
evaluation_games: 1_000
ppo:
  envs: 128
  batch_size: 256
