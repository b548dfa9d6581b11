"""What the app stores. `models.py` wraps an account for Django's sign-in machinery."""

from collections.abc import Iterable
from typing import Any

from tablestock import (
    Email,
    Entity,
    Flag,
    Independents,
    Integer,
    InUse,
    Invalid,
    Refused,
    Text,
    TextList,
    Transaction,
    independent,
    on_write,
    retrying,
    searchable,
    sorted_by,
)
from tablestock.table.schema.indexes.folding import caseless

MAX_USERNAME = 150
MAX_TOKENS = 50


def account_id(username: str) -> str:
    """The key, which is what makes a username unique whatever its case."""
    return caseless(username)


class Account(Entity):
    key = independent("ACCOUNT", listed=False)
    never_shown = True

    username: Text = Text(max_length=MAX_USERNAME, required=True)
    password: Text = Text(max_length=500, secret=True)
    # Not unique: nobody has proved it theirs, so a claim must not keep its owner from using it.
    email: Email = Email()
    # The ID of the project's own entity for this person, if it has one.
    user_id: Text = Text()
    staff: Flag = Flag()
    disabled: Flag = Flag()
    # Part of each session's proof, so that enabling an account revives no old session.
    times_disabled: Integer = Integer(guarded=True)
    # The IDs of its groups.
    groups: TextList = TextList(max_items=40)
    # Those of `tokens.py`. On this row, they are checked with no further read and go with it.
    tokens: TextList = TextList(max_items=MAX_TOKENS, secret=True, guarded=True)

    by_email = sorted_by("id", within=lambda email: email.lower(), when="email")
    by_group = sorted_by("id", within="groups", when="groups")
    words = searchable("username", "email")

    def __str__(self) -> str:
        return self.username or self.id


class Group(Entity):
    """Its ID is its name."""

    key = independent("#GROUP")

    # As `has_perm` takes them, such as "books.change_book".
    permissions: TextList = TextList(max_items=1000)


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
groups = Independents(Group)


@on_write(Group)
def _keep_while_it_has_members(writes: Transaction, old: Any, new: Any) -> None:
    """Accounts hold its name, so a later group of that name would give them its permissions."""
    if new is None and (member := accounts.through(Account.by_group, old.id).first()):
        raise InUse(Group, old.ids, old, f"still has the account “{member}”")


def set_group(name: str, permissions: Iterable[str]) -> Group:
    """Make a group that holds exactly these permissions, whether or not there is one already."""
    wanted = tuple(sorted(set(permissions)))
    if wrong := [it for it in wanted if "." not in it]:
        raise Invalid(f"A permission looks like “books.change_book”, not {wrong[0]!r}.")

    def attempt() -> Group:
        if (group := groups.get_or_none(name)) is None:
            return groups.create(Group(id=name, permissions=wanted))
        return group if group.permissions == wanted else groups.update(group, permissions=wanted)

    return retrying(attempt, "the group", on=Refused)
