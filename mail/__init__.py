"""Mail that is stored with its cause, and sent afterwards."""
