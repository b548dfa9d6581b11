"""Erasing a customer's personal details, while their orders' figures stay."""

from contextlib import suppress

from accounts.entities import Account, account_links
from accounts.operations import archive_user
from accounts.queries import accounts_of
from accounts.signals import erasing
from catalog.models import User, games, memberships, users
from catalog.models.user import PRIVATE
from mail.operations import erase_mail
from tablestock import Invalid, NotFound, retrying, transaction

ERASED = "Erased customer"


def erase_user(user_id: str, *, by: Account) -> None:
    """Each step can be repeated, and the name goes last, so an interrupted erasure shows."""
    if user_id == by.user_id:
        raise Invalid("You cannot erase yourself. Ask another member of staff.")
    retrying(lambda: _erase(user_id), "the user")


def _erase(user_id: str) -> None:
    # First, so that they can add nothing while the rest goes.
    archive_user(users.get(user_id))
    owned = accounts_of(users.get(user_id))
    for username in [account.username for account in owned] or [""]:
        erasing.send(User, user_id=user_id, username=username)
    erase_mail(user_id)
    for game in games.of(user_id):
        with suppress(NotFound):
            games.delete(game)
    for membership in memberships.of(user_id):
        with suppress(NotFound):
            memberships.delete(membership)
    for account in owned:
        with suppress(NotFound), transaction() as writes:
            writes.delete(account)
            writes.delete(account_links.get(user_id, account.id))
    users.update(users.get(user_id), name=ERASED, description="", username="", visibility=PRIVATE)
