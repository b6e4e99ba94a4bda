"""Functions and networks from observations to actions, as players."""
