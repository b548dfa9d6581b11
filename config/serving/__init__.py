"""The production server: waitress in each of gunicorn's worker processes."""
