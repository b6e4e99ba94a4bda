"""Users' own players: Python objects and other programs."""
