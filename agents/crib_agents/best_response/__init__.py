"""How far a player is from perfect: exact responses, solutions and the score card."""
