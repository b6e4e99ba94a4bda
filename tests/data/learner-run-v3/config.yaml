version: 1
algorithm: py:summing.py:Summing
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
observation: py:summing.py:scores
reward: skill
episode: auto
ranks: null
learner: {}
