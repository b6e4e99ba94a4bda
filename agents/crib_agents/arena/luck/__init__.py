"""The luck adjustment: how far the cards, and not the play, moved each game."""
