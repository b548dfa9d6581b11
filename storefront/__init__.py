"""The shop as buyers see it."""
