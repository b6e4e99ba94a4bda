# The default: MaskablePPO against the heuristic and its own past selves.
algorithm: ppo
seed: 0
device: cpu
steps: 2_500_000
opponents:
  heuristic: 3
  self: 1
