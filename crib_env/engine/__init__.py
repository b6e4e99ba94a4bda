"""The one implementation of play: compiled functions over rows of an array."""
