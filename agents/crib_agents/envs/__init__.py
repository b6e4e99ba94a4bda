"""One seat against a player."""
