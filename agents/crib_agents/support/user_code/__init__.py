"""Users' own Python: naming it, running it, and seeing what it reads."""
