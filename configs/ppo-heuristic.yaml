# MaskablePPO against the heuristic alone. It learns that opponent's habits too.
algorithm: ppo
seed: 0
device: cpu
steps: 4_000_000
opponents:
  heuristic: 1
