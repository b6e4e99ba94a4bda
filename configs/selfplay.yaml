# The value learner, in about five minutes. It never trains against a baseline.
algorithm: value
seed: 0
device: cpu
steps: 2_000_000
opponents:
  self: 1
