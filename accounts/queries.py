"""Finding people and their accounts."""

from collections.abc import Iterable

from accounts.entities import Account, account_id, account_links, accounts
from catalog.models import User, users


def accounts_of(user: User) -> list[Account]:
    return _accounts_of(user.id)


def account_of(user: User) -> Account | None:
    return next(iter(accounts_of(user)), None)


def email_of(user_id: str) -> str:
    """Where to write to a user, or "" if they gave no address."""
    return next((account.email for account in _accounts_of(user_id) if account.email), "")


def accounts_by_user(people: Iterable[User]) -> dict[str, Account]:
    """In one call. A user of layout 1 is left out until the upgrade."""
    found = accounts.get_many({account_id(user.username) for user in people if user.username})
    return {account.user_id: account for account in found.values()}


def find_by_account(text: str) -> tuple[list[User], bool]:
    """The first users whose username or e-mail address has these words, and whether more do."""
    hits = accounts.through(Account.words, text).page()
    found = users.get_many(account.user_id for account in hits if account.user_id)
    return list(found.values()), bool(hits.next_cursor)


def find_people(text: str) -> list[User]:
    """The first hits by name, username or e-mail address. Private ones too, so for staff only."""
    by_account, _ = find_by_account(text)
    by_name = users.through(User.words, text).page()
    return list({user.id: user for user in [*by_account, *by_name]}.values())


def _accounts_of(user_id: str) -> list[Account]:
    return list(accounts.get_many(link.id for link in account_links.of(user_id)).values())
