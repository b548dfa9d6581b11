from tablestock.auth import accounts

__all__ = ["accounts"]
