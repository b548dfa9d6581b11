"""Drafting models for a table that another program filled."""
