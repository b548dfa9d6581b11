"""Accounts in the table, for Django's own sign-in views and commands.

Importing this takes the key prefixes ACCOUNT and ATTEMPTS, so the rest of the backend never does.
"""

from typing import TYPE_CHECKING, Any

from tablestock.auth.entities import Account, account_id, accounts
from tablestock.auth.throttles import Throttle, TooManyAttempts, remember_browser

if TYPE_CHECKING:
    from tablestock.auth.models import AbstractUser, AccountManager

__all__ = [
    "AbstractUser",
    "Account",
    "AccountManager",
    "Throttle",
    "TooManyAttempts",
    "account_id",
    "accounts",
    "remember_browser",
]


def __getattr__(name: str) -> Any:
    if name not in ("AbstractUser", "AccountManager"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Django imports this package before a model may be defined.
    from tablestock.auth import models

    return getattr(models, name)
