"""A run's settings: their schema, their files, and the inputs that they name."""
