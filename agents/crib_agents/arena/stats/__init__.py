"""Intervals, ratings and rules for stopping, as pure functions of counts."""
