"""Product lists and order files, from a command or an upload."""
