"""Environments for both seats."""
