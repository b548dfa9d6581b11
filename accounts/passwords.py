"""Checking the password of someone who already has a session."""

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.base import SessionBase

from accounts.entities import account_id, accounts
from accounts.models import SignedIn
from tablestock.auth import Throttle

FAILURES_IN_A_SESSION = 10


def guessing_at(user: SignedIn) -> Throttle:
    """A borrowed browser gets no more guesses than a stranger."""
    return Throttle({("password", user.account.id): FAILURES_IN_A_SESSION})


def knows_password(user: SignedIn, password: str) -> bool:
    return guessing_at(user).count_if_fails(lambda: user.check_password(password))


def owner_of(session: SessionBase) -> SignedIn | None:
    """Whom the session names, whether or not a new password has ended it since."""
    name = session.get(SESSION_KEY)
    account = accounts.get_or_none(account_id(name)) if name else None
    return SignedIn.of(account) if account and not account.disabled else None


def is_current(session: SessionBase, user: SignedIn) -> bool:
    proofs = [user.get_session_auth_hash(), *user.get_session_auth_fallback_hash()]
    return session.get(HASH_SESSION_KEY) in proofs


def renew(session: SessionBase, user: SignedIn) -> None:
    """Let the session go on under the user's present password, with a key of its own."""
    session.cycle_key()
    session[HASH_SESSION_KEY] = user.get_session_auth_hash()
