"""Bringing the stored rows up to the declarations, and knowing how far that has come."""
