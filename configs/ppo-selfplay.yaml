# MaskablePPO against its own past selves. It never trains against a baseline.
algorithm: ppo
seed: 0
device: cpu
steps: 4_000_000
opponents:
  self: 1
