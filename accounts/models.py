"""The shop's user model, an account that belongs to a user of the catalogue, and its rows."""

import hashlib
import secrets

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from catalog.models import User
from catalog.models.user import PRIVATE
from tablestock import (
    Binary,
    Children,
    Entity,
    Independents,
    Integer,
    Text,
    Transaction,
    child_of,
    independent,
    transaction,
)
from tablestock.auth import AbstractUser, Account

# The one role short of staff: the order desk, and shipping from it.
PACKERS = "packers"
PACKERS_MAY = ("orders.view_order", "orders.ship_order")


class AccountLink(Entity):
    """Leads from a user to their account, and keeps the user from being deleted."""

    key = child_of(User, "ACCOUNT", protect=True)


class GuestLink(Entity):
    """Leads from an e-mail address to the guest who gave it. See `guest_link_id`."""

    key = independent("#GUEST", listed=False)
    never_shown = True

    user_id: Text = Text(required=True)


class HeldForm(Entity):
    """A form that waits while its sender signs in. Only their browser has the key to it."""

    key = independent("#HELD_FORM", listed=False)
    never_shown = True
    transient = True

    sealed: Binary = Binary()
    expires_at: Integer = Integer()


account_links = Children(AccountLink)
guest_links = Independents(GuestLink)
held_forms = Independents(HeldForm)


class SignedIn(AbstractUser):
    def create_account(self, account: Account) -> Account:
        return sign_up(account)

    @property
    def user_id(self) -> str:
        return self.account.user_id


def signed_in(request: HttpRequest) -> SignedIn:
    """For views that only someone signed in can reach."""
    assert isinstance(request.user, SignedIn)
    return request.user


def new_user_id(token: str = "") -> str:
    """It is in the key of each of their orders for good, so it says nothing about them."""
    digest = salted_hmac("user ID", token or secrets.token_hex(), algorithm="sha256")
    return f"user-{digest.hexdigest()[:12]}"


def guest_link_id(email: str) -> str:
    return hashlib.sha256(email.strip().lower().encode(errors="replace")).hexdigest()


def sign_up(account: Account, token: str = "") -> Account:
    """Store a new account together with its user."""
    id, name = new_user_id(), account.username
    with transaction() as writes:
        stored = link_account(writes, account, id, token)
        writes.create(User(id=id, name=name, username=name, visibility=PRIVATE))
    return stored


def link_account(writes: Transaction, account: Account, user_id: str, token: str = "") -> Account:
    account.user_id = user_id
    stored = writes.create(account, token=token)
    writes.create(AccountLink(id=account.id, parent_id=user_id))
    return stored
