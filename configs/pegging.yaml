# PPO against its own past selves in the pegging game. Each validation is an exact exploitability.
algorithm: ppo
seed: 0
device: cpu
episode: pegging
ranks: 456T
reward: points
steps: 500_000
round_steps: 16_384
opponents:
  self: 1
snapshots: 2
validations: 8
validation_games: 1_000
ppo:
  entropy: 0.05
  gae_lambda: 0.9
  policy_layers: [64, 64]
