"""Advice and reviews, as data."""
