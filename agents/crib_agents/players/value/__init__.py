"""The player that values every move by its chance to win."""
