"""Checking the password of someone who has a session, and links for someone who forgot it."""

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.backends.base import SessionBase
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.models import SignedIn
from catalog.shop import shop_settings
from mail.operations import queue_mail
from tablestock.auth import Account, Throttle, TooManyAttempts, account_id, accounts

MAILS_FOR_EMAIL = 3
ACCOUNTS_IN_A_MAIL = 50
FAILURES_IN_A_SESSION = 10


def knows_password(user: SignedIn, password: str) -> bool:
    """A borrowed browser gets no more guesses than a stranger."""
    guesses = Throttle({("password", user.account.id): FAILURES_IN_A_SESSION})
    return guesses.count_if_fails(lambda: user.check_password(password))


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


def reset_path(account: Account) -> str:
    """It stops working once the account's password or e-mail address changes."""
    token = default_token_generator.make_token(SignedIn.of(account))
    name = urlsafe_base64_encode(account.username.encode())
    return reverse("password_reset_confirm", args=[name, token])


def mail_reset_links(email: str, username: str = "") -> None:
    """One mail, with a link for each account that claims the address. The caller learns nothing.

    Anyone can claim an address, so its owner can give a username to get past any number of them.
    """
    email, id = email.lower(), account_id(username)
    found = [account for account in _claiming(email, id) if not account.disabled]
    try:
        # Asking for their own account, a stranger does not use up the count of the owner's.
        Throttle({("reset", email, id): MAILS_FOR_EMAIL}).count()
    except TooManyAttempts:
        # The links that were already sent still work.
        return
    if found:
        links = [(account.username, reset_path(account)) for account in found]
        context = {"links": links, "shop": shop_settings()}
        queue_mail(found[0].user_id, found[0].email, "accounts/mail/reset.txt", context)


def _claiming(email: str, id: str) -> list[Account]:
    claims = accounts.through(Account.by_email, email)
    return (claims.between(id, id) if id else claims).page(size=ACCOUNTS_IN_A_MAIL).items
