"""The files that players are stored in. Reading one runs no code."""
