"""The pages of accounts, a module for each visitor's errand."""
