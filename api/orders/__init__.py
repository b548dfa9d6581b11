"""Orders: placing one, and all that happens to it afterwards."""
