"""Transactions, and the planner that every write goes through."""
