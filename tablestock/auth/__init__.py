"""Accounts in the table, for Django's own sign-in views and commands.

Importing this takes the key prefixes ACCOUNT and ATTEMPTS, so the rest of the backend never does.
"""

from typing import TYPE_CHECKING

from tablestock.auth.entities import Account, account_id, accounts
from tablestock.auth.throttles import Throttle, TooManyAttempts, remember_browser

if TYPE_CHECKING:
    from tablestock.auth.models import AbstractUser

__all__ = [
    "AbstractUser",
    "Account",
    "Throttle",
    "TooManyAttempts",
    "account_id",
    "accounts",
    "remember_browser",
]


def __getattr__(name: str) -> "type[AbstractUser]":
    if name != "AbstractUser":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Django imports this package before a model may be defined.
    from tablestock.auth.models import AbstractUser

    return AbstractUser
