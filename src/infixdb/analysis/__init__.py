"""Putting patterns to work: contrasts, features and clusters."""
