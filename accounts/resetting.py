"""Links that let someone choose a new password."""

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.entities import Account, account_id, accounts
from accounts.models import SignedIn
from catalog.shop import shop_settings
from mail.operations import queue_mail
from tablestock.auth import Throttle, TooManyAttempts

MAILS_FOR_EMAIL = 3
ACCOUNTS_IN_A_MAIL = 50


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
