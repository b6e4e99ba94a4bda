"""Round robins, with their saved games and their standings."""
