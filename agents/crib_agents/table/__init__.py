"""A person against a player: in a browser or a terminal, with a coach."""
