"""The fourth champion: near the end of the board, both seats play for it, by three networks."""
