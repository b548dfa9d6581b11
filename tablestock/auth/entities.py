"""What the app stores. `models.py` wraps an account for Django's sign-in machinery."""

from tablestock import (
    Email,
    Entity,
    Flag,
    Independents,
    Integer,
    Text,
    independent,
    searchable,
    sorted_by,
)
from tablestock.table.schema.indexes.folding import caseless

MAX_USERNAME = 150


def account_id(username: str) -> str:
    """The key, which is what makes a username unique whatever its case."""
    return caseless(username)


class Account(Entity):
    key = independent("ACCOUNT", listed=False)
    never_shown = True

    username: Text = Text(max_length=MAX_USERNAME, required=True)
    password: Text = Text(max_length=500)
    # Not unique: nobody has proved it theirs, so a claim must not keep its owner from using it.
    email: Email = Email()
    # The ID of the project's own entity for this person, if it has one.
    user_id: Text = Text()
    staff: Flag = Flag()
    disabled: Flag = Flag()
    # Part of each session's proof, so that enabling an account revives no old session.
    times_disabled: Integer = Integer(guarded=True)

    by_email = sorted_by("id", within=lambda email: email.lower(), when="email")
    words = searchable("username", "email")

    def __str__(self) -> str:
        return self.username or self.id


class Attempts(Entity):
    """A throttle's count for one stretch of time."""

    key = independent("ATTEMPTS", listed=False)
    never_shown = True
    transient = True

    tally: Integer = Integer()
    # How many of the tally are still being checked, and the time by which they should be.
    pending: Integer = Integer()
    checked_by: Integer = Integer()
    expires_at: Integer = Integer()


accounts = Independents(Account)
