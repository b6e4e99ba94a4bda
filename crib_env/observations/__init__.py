"""What a learner sees: vectors that are functions of the view alone."""
