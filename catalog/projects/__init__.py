"""The pages of projects, memberships and games."""
