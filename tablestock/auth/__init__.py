"""Accounts in the table, for Django's own sign-in views and commands.

Importing this takes the key prefixes ACCOUNT and ATTEMPTS, so the rest of the backend never does.
"""

from typing import TYPE_CHECKING, Any

from tablestock.auth.entities import Account, Group, account_id, accounts, groups, set_group
from tablestock.auth.throttles import Throttle, TooManyAttempts, client_address, remember_browser
from tablestock.auth.tokens import Token, create_token, revoke_token, tokens_of

if TYPE_CHECKING:
    from tablestock.auth.models import AbstractUser, AccountManager

__all__ = [
    "AbstractUser",
    "Account",
    "AccountManager",
    "Group",
    "Throttle",
    "Token",
    "TooManyAttempts",
    "account_id",
    "accounts",
    "client_address",
    "create_token",
    "groups",
    "remember_browser",
    "revoke_token",
    "set_group",
    "tokens_of",
]


def __getattr__(name: str) -> Any:
    if name not in ("AbstractUser", "AccountManager"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Django imports this package before a model may be defined.
    from tablestock.auth import models

    return getattr(models, name)
