"""Opening accounts, changing their rights, and removing or erasing users."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.hashers import check_password, make_password

from accounts.models import (
    PACKERS,
    PACKERS_MAY,
    GuestLink,
    account_links,
    guest_link_id,
    guest_links,
    link_account,
    new_user_id,
    sign_up,
)
from accounts.queries import account_of, accounts_of, findable_user
from accounts.signals import erasing
from catalog.models import User, games, memberships, users
from catalog.models.user import ERASED, LISTED, PRIVATE
from mail.operations import erase_mail
from tablestock import (
    AlreadyExists,
    Conflict,
    InUse,
    Invalid,
    NotFound,
    Refused,
    outside_transaction,
    retrying,
    transaction,
)
from tablestock.auth import Account, account_id, accounts, set_group

# Or whoever typed their address at checkout would add orders to the account.
_GUEST = "A guest cannot be given an account. They can sign up for one."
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
            stored = link_account(writes, account, user_id, token=life)
            writes.adjust(users.get(user_id), username=username)
    except AlreadyExists as error:
        first = error.current
        if error.repeated and isinstance(first, Account) and _opens(first, password):
            return first
        raise AlreadyExists(Account, (username,), reason="is taken") from error
    return stored


@outside_transaction()
def guest_for(email: str, name: str = "", token: str = "") -> User:
    """A private user with no account: the same for the same address, or without one, `token`."""
    values: dict[str, Any] = {"name": name or "Guest", "email": email.strip(), "guest": True}
    id = new_user_id("" if email else token)

    def attempt() -> User:
        link = guest_links.get_or_none(guest_link_id(email)) if email else None
        known = users.get_or_none(link.user_id if link else id)
        if known and not (link and known.erased):
            return known
        with transaction():
            guest = users.create(User(id=id, visibility=PRIVATE, **values))
            if link:
                guest_links.update(link, user_id=id)
            elif email:
                guest_links.create(GuestLink(id=guest_link_id(email), user_id=id))
        return guest

    return retrying(attempt, "the guest", on=Refused)


def give_account(user: User, username: str, password: str) -> None:
    """Open a user's one account. `Conflict` if they have another, or this with another password."""
    if user.archived:
        raise Invalid(_ARCHIVED)
    if user.guest:
        raise Invalid(_GUEST)
    if existing := account_of(user):
        if existing.id == account_id(username) and _opens(existing, password):
            return
        raise Conflict(User, user.ids, user, reason="already has an account")
    account = _new_account(username, password)
    with transaction() as writes:
        # The user's version keeps two members of staff from opening one each.
        writes.update(user, username=username)
        link_account(writes, account, user.id)


def set_rights(
    user: User,
    account: Account,
    *,
    staff: bool,
    packer: bool = False,
    disabled: bool,
    seen: str,
    by: Account,
) -> None:
    """`Conflict` if this would change an account whose stamp is no longer the one `seen`."""
    if account.id == by.id and (disabled or not staff):
        raise Invalid("You cannot take away your own access.")
    was_packer = PACKERS in account.groups
    if (staff, packer, disabled) == (account.staff, was_packer, account.disabled):
        return
    granting = not disabled or staff > account.staff or packer > was_packer
    if granting and user.archived:
        raise Invalid(_ARCHIVED)
    if seen != account.stamp:
        raise Conflict(Account, account.ids, account)
    groups = [name for name in account.groups if name != PACKERS]
    if packer:
        groups.append(set_group(PACKERS, PACKERS_MAY).id)
    rights: dict[str, Any] = {"staff": staff, "groups": sorted(groups), "disabled": disabled}
    with transaction() as writes:
        writes.update(account, times_disabled=account.times_disabled + disabled, **rights)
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
        _archive(error.current)
        return user
    _forget_address(user)
    return None


def erase_user(user_id: str, *, by: Account) -> None:
    """Each step can be repeated, and the name goes last, so an interrupted erasure shows."""
    if user_id == by.user_id:
        raise Invalid("You cannot erase yourself. Ask another member of staff.")
    retrying(lambda: _erase(users.get(user_id)), "the user")


def _erase(user: User) -> None:
    # First, so that nothing is added about them while the rest goes.
    _archive(user, erased=True)
    owned = accounts_of(user)
    for username in [account.username for account in owned] or [""]:
        erasing.send(User, user_id=user.id, username=username)
    erase_mail(user.id)
    for game in games.of(user.id):
        with suppress(NotFound):
            games.delete(game)
    for membership in memberships.of(user.id):
        with suppress(NotFound):
            memberships.delete(membership)
    for account in owned:
        with suppress(NotFound), transaction() as writes:
            writes.delete(account)
            writes.delete(account_links.get(user.id, account.id))
    with transaction():
        _forget_address(user)
        blank: dict[str, Any] = dict.fromkeys(["description", "username", "email"], "")
        users.update(users.get(user.id), name=ERASED, visibility=PRIVATE, **blank)


def _forget_address(guest: User) -> None:
    link = guest_links.get_or_none(guest_link_id(guest.email)) if guest.email else None
    if link and link.user_id == guest.id:
        guest_links.delete(link)


def restore_user(user_id: str) -> User:
    def attempt() -> User:
        if (user := findable_user(user_id)).erased:
            raise Invalid("An erased customer cannot be restored.")
        return users.update(user, archived=False)

    return retrying(attempt, "the user")


def _archive(user: User, **more: Any) -> None:
    with transaction() as writes:
        writes.update(user, archived=True, **more)
        for account in accounts_of(user):
            writes.adjust(account, Account.times_disabled.add(1), disabled=True)


def _new_account(username: str, password: str | None, **more: Any) -> Account:
    hashed = make_password(password)
    return Account(id=account_id(username), username=username, password=hashed, **more)


def _opens(account: Account, password: str | None) -> bool:
    return not account.disabled and check_password(password, account.password)
