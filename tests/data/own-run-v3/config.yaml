version: 1
algorithm: ppo
seed: 0
device: cpu
threads: 1
steps: 1024
round_steps: 512
rules:
  target: 121
  stinkhole: false
  scoring: null
opponents:
  greedy: 1.0
snapshots: 4
validations: 1
validation_games: 20
evaluation_games: 20
observation: py:parts:small
reward: skill
episode: auto
ranks: null
ppo:
  envs: 32
  n_steps: 16
  batch_size: 1024
  epochs: 2
  learning_rate: 0.002
  gamma: 1.0
  gae_lambda: 0.7
  clip_range: 0.2
  entropy: 0.01
  policy_layers:
  - 4
  value_layers:
  - 4
  network: null
  start: null
  imitate: null
  imitation_epochs: 4
