"""Lists as people save them. Nothing here knows Django, commands or shops."""
