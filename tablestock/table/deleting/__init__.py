"""Deleting an entity with all that depends on it."""
