"""What a run saves after each round, so that it can go on exactly."""
