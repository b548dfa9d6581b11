"""Finding people and their accounts."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from accounts.models import account_links, guest_link_id, guest_links
from catalog.models import User, users
from tablestock import Invalid, NotFound
from tablestock.auth import Account, account_id, accounts


def accounts_of(user: User) -> list[Account]:
    return list(accounts.get_many(link.id for link in account_links.of(user.id)).values())


def account_of(user: User) -> Account | None:
    return next(iter(accounts_of(user)), None)


def email_of(user_id: str) -> str:
    """Where to write to a customer or a guest, or "" if they gave no address or are erased."""
    if (user := users.get_or_none(user_id)) is None or user.erased:
        return ""
    return user.email or next((it.email for it in accounts_of(user) if it.email), "")


def findable_user(id: str) -> User:
    """For an ID in an address. An erased user is as missing as one who never was."""
    if not (user := users.get(id)).findable:
        raise NotFound(User, user.ids)
    return user


def user_named(text: str) -> User | None:
    """The user with this username, or else this ID, or else the one account with this address."""
    # Not every text can be a key.
    with suppress(Invalid):
        account = accounts.get_or_none(account_id(text)) or _only_account_at(text)
        user = users.get_or_none(account.user_id if account else text)
        return user if user and user.findable else None
    return None


def _only_account_at(email: str) -> Account | None:
    """Addresses are not unique, and an order must not go to the wrong one of two who claim it."""
    claims = accounts.through(Account.by_email, email.lower())
    found = list(islice(claims, 2)) if "@" in email else []
    return found[0] if len(found) == 1 else None


def accounts_by_user(people: Iterable[User]) -> dict[str, Account]:
    """In one call."""
    found = accounts.get_many({account_id(user.username) for user in people if user.username})
    return {account.user_id: account for account in found.values()}


def guest_with(email: str) -> User | None:
    """The guest who gave this whole address, in any case."""
    link = guest_links.get_or_none(guest_link_id(email)) if "@" in email else None
    return users.get_or_none(link.user_id) if link else None


def find_by_account(text: str) -> tuple[list[User], dict[str, Account], bool]:
    """The first users with these words in a username or address, their accounts, and if more do."""
    hits = accounts.through(Account.words, text).page()
    by_user = {account.user_id: account for account in hits if account.user_id}
    return list(users.get_many(by_user).values()), by_user, bool(hits.next_cursor)
