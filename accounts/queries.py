"""Finding people and their accounts."""

from collections.abc import Iterable
from contextlib import suppress

from accounts.models import ERASED, account_links, guest_link_id, guest_links
from catalog.models import User, users
from tablestock import Invalid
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


def user_named(text: str) -> User | None:
    """The user with this username, or else with this ID."""
    # Not every text can be a key.
    with suppress(Invalid):
        account = accounts.get_or_none(account_id(text))
        user = users.get_or_none(account.user_id if account else text)
        return user if user and is_findable(user) else None
    return None


def accounts_by_user(people: Iterable[User]) -> dict[str, Account]:
    """In one call."""
    found = accounts.get_many({account_id(user.username) for user in people if user.username})
    return {account.user_id: account for account in found.values()}


def guest_with(email: str) -> User | None:
    """The guest who gave this whole address, in any case."""
    link = guest_links.get_or_none(guest_link_id(email)) if "@" in email else None
    return users.get_or_none(link.user_id) if link else None


def find_by_account(text: str) -> tuple[list[User], bool]:
    """The first users whose username or e-mail address has these words, and whether more do."""
    hits = accounts.through(Account.words, text).page()
    found = users.get_many(account.user_id for account in hits if account.user_id)
    return list(found.values()), bool(hits.next_cursor)


def is_findable(user: User) -> bool:
    """Not once an erasure has ended, since the ID that stays may be one that names them."""
    return not (user.archived and user.name == ERASED)
