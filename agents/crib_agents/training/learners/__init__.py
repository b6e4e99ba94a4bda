"""The interface of a learner, and the built-in ones."""
