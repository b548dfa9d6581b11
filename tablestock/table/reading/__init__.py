"""Listings, their pages, and reads through an index."""
