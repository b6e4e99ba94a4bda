"""The table in a browser: its routes, its guards and its start."""
