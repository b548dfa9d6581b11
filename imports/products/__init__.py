"""Product lists: reading and checking one, and loading it into the catalogue."""
