"""What `accounts` stores besides the backend's `Account`."""

from catalog.models import User
from tablestock import Children, Entity, Independents, Integer, Text, child_of, independent
from tablestock.auth import Account, account_id, accounts

__all__ = [
    "MAX_USERNAME",
    "Account",
    "AccountLink",
    "HeldForm",
    "account_id",
    "account_links",
    "accounts",
    "held_forms",
]

MAX_USERNAME = Account.username.max_length


class AccountLink(Entity):
    """Leads from a user to their account, and keeps the user from being deleted."""

    key = child_of(User, "ACCOUNT", protect=True)


class HeldForm(Entity):
    """A form that waits while its sender signs in. Its ID is a hash of their cookie."""

    key = independent("#HELD_FORM", listed=False)
    never_shown = True
    transient = True

    sent: Text = Text(max_length=300_000)
    expires_at: Integer = Integer()


account_links = Children(AccountLink)
held_forms = Independents(HeldForm)
