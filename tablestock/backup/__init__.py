"""Raw items out of the table and back in."""
