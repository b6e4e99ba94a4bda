"""A run: its folder, and the loop that trains, validates and saves it."""
