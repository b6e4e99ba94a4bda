# The default: MaskablePPO against the heuristic and its own past selves.
algorithm: ppo
seed: 0
device: cpu
steps: 6_000_000
opponents:
  heuristic: 3
  self: 1
