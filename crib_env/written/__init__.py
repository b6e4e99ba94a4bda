"""Games as people write them down: read line by line, and then checked against the rules."""
