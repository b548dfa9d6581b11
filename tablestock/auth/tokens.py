"""API tokens. A token names its account, whose row holds only its hash."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils.crypto import constant_time_compare
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from tablestock import Invalid, retrying
from tablestock.auth.entities import MAX_TOKENS, Account, accounts

MAX_LABEL = 60


class Token(NamedTuple):
    digest: str
    created: datetime
    label: str


def tokens_of(account: Account) -> list[Token]:
    """Those that work, oldest first. Disabling an account ends its tokens for good."""
    stored = (entry.split(" ", 3) for entry in account.tokens)
    return [
        Token(digest, datetime.fromisoformat(created), label)
        for times_disabled, digest, created, label in stored
        if int(times_disabled) == account.times_disabled and not account.disabled
    ]


def create_token(account: Account, label: str = "") -> str:
    """A new token, which cannot be read again."""
    if len(label) > MAX_LABEL:
        raise Invalid(f"A token's name has at most {MAX_LABEL} characters, not {len(label)}.")
    text = f"ts.{urlsafe_base64_encode(account.id.encode())}.{secrets.token_hex(24)}"
    new = Token(_digest(text), datetime.now(UTC), label)
    _change(account, lambda tokens: [*tokens, new])
    return text


def revoke_token(account: Account, digest: str) -> None:
    _change(account, lambda tokens: [token for token in tokens if token.digest != digest])


def account_for(text: str) -> Account | None:
    # Whatever is not a token of ours names no account.
    with suppress(ValueError, Invalid):
        _, name, _ = text.split(".")
        account, digest = accounts.get_or_none(urlsafe_base64_decode(name).decode()), _digest(text)
        if account and any(constant_time_compare(it.digest, digest) for it in tokens_of(account)):
            return account
    return None


def _digest(text: str) -> str:
    # A token is random and long, so a slow hash would add nothing.
    return hashlib.sha256(text.encode()).hexdigest()


def _change(given: Account, change: Callable[[list[Token]], list[Token]]) -> None:
    def attempt() -> None:
        account = accounts.get(given.id)
        if account.disabled or not account.same_life(given.stamp):
            raise Invalid(f"The account “{given}” is disabled, so it can have no tokens.")
        tokens = change(tokens_of(account))
        if len(tokens) > MAX_TOKENS:
            raise Invalid(f"An account has at most {MAX_TOKENS} tokens. Revoke one first.")
        entries = [
            f"{account.times_disabled} {digest} {created:%Y-%m-%dT%H:%M:%SZ} {label}"
            for digest, created, label in tokens
        ]
        accounts.update(account, tokens=entries)

    retrying(attempt, "the account")
