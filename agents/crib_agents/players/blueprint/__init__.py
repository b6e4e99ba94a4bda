"""A player that starts from a solved strategy, its blueprint, and searches from there."""
