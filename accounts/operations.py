"""Opening accounts, changing their rights, and removing users."""

import secrets
from typing import Any

from django.contrib.auth.hashers import check_password, make_password

from accounts.entities import Account, AccountLink, account_id, accounts
from accounts.queries import account_of, accounts_of
from catalog.models import User, users
from catalog.models.user import LISTED, PRIVATE
from tablestock import AlreadyExists, Conflict, InUse, Invalid, Transaction, transaction

__all__ = [
    "accounts_of",
    "archive_user",
    "edit_own_details",
    "give_account",
    "open_account",
    "remove_user",
    "set_rights",
    "sign_up",
]

_ARCHIVED = "This user is archived. Restore them first."


def open_account(
    username: str,
    password: str | None,
    *,
    staff: bool = False,
    user_id: str = "",
    email: str = "",
    life: str = "",
) -> Account:
    """An account for the user `user_id`, or for a new, private one. `AlreadyExists` if it is taken.

    Sent again with the same `life` and password, it returns the account that it opened before.
    """
    account = _new_account(username, password, staff=staff, email=email)
    try:
        if not user_id:
            return sign_up(account, token=life)
        with transaction() as writes:
            stored = _stage(writes, account, user_id, token=life)
            writes.adjust(users.get(user_id), username=username)
    except AlreadyExists as error:
        first = error.current
        if error.repeated and isinstance(first, Account) and _opens(first, password):
            return first
        raise AlreadyExists(Account, (username,), reason="is taken") from error
    return stored


def sign_up(account: Account, token: str = "") -> Account:
    """Store a new account together with its user."""
    # The ID is in the key of each of their orders for good, so it says nothing about them.
    id, name = f"user-{secrets.token_hex(6)}", account.username
    with transaction() as writes:
        stored = _stage(writes, account, id, token)
        writes.create(User(id=id, name=name, username=name, visibility=PRIVATE))
    return stored


def give_account(user: User, username: str, password: str) -> None:
    """Open a user's one account. `Conflict` if they have another, or this with another password."""
    if user.archived:
        raise Invalid(_ARCHIVED)
    if existing := account_of(user):
        if existing.id == account_id(username) and _opens(existing, password):
            return
        raise Conflict(User, user.ids, user, reason="already has an account")
    account = _new_account(username, password)
    with transaction() as writes:
        # The user's version keeps two members of staff from opening one each.
        writes.update(user, username=username)
        _stage(writes, account, user.id)


def set_rights(
    user: User, account: Account, *, staff: bool, disabled: bool, seen: str, by: Account
) -> None:
    """`Conflict` if this would change an account whose stamp is no longer the one `seen`."""
    if account.id == by.id and (disabled or not staff):
        raise Invalid("You cannot take away your own access.")
    if (staff, disabled) == (account.staff, account.disabled):
        return
    granting = not disabled or (staff and not account.staff)
    if granting and user.archived:
        raise Invalid(_ARCHIVED)
    if seen != account.stamp:
        raise Conflict(Account, account.ids, account)
    with transaction() as writes:
        times_disabled = account.times_disabled + disabled
        writes.update(account, staff=staff, disabled=disabled, times_disabled=times_disabled)
        if granting:
            writes.require(User, user.id, only_if=User.archived == False)  # noqa: E712


def edit_own_details(
    user: User,
    account: Account,
    *,
    name: str | None = None,
    listed: bool | None = None,
    email: str | None = None,
) -> None:
    """What is `None` stays. Two transactions, as each may rewrite 64 entries of an index."""
    if name is not None or listed is not None:
        shown = not user.private if listed is None else listed
        users.merge(user, name=name or user.name, visibility=LISTED if shown else PRIVATE)
    if email is not None:
        accounts.merge(account, email=email)


def remove_user(user: User) -> User | None:
    """Delete them, or if they have an account or orders, archive them and disable the account."""
    try:
        users.delete(user)
    except InUse as error:
        assert isinstance(error.current, User)
        archive_user(error.current)
        return user
    return None


def archive_user(user: User) -> None:
    with transaction() as writes:
        writes.update(user, archived=True)
        for account in accounts_of(user):
            writes.adjust(account, Account.times_disabled.add(1), disabled=True)


def _new_account(username: str, password: str | None, **more: Any) -> Account:
    hashed = make_password(password)
    return Account(id=account_id(username), username=username, password=hashed, **more)


def _opens(account: Account, password: str | None) -> bool:
    return not account.disabled and check_password(password, account.password)


def _stage(writes: Transaction, account: Account, user_id: str, token: str = "") -> Account:
    account.user_id = user_id
    stored = writes.create(account, token=token)
    writes.create(AccountLink(id=account.id, parent_id=user_id))
    return stored
