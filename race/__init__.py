"""Buyers racing for the same stock, to show what each policy does."""
