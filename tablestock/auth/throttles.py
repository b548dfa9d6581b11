"""Limits on how often something is tried, counted in the table so that all servers share them."""

import ipaddress
import math
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Self, TypeVar

from django.conf import settings
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import resolve_url
from django.utils.crypto import salted_hmac

from tablestock import (
    Action,
    Conflict,
    Entity,
    NotFound,
    Unavailable,
    outside_transaction,
    retrying,
    transaction,
)
from tablestock.auth.entities import Attempts, account_id

T = TypeVar("T")

WINDOW = 15 * 60
# A check that has not ended after this many seconds counts as failed.
LONGEST_CHECK = 5

FAILURES_FOR_NAME_AT_ADDRESS = 10
FAILURES_AT_ADDRESS = 50
FAILURES_FOR_NAME = 100


class TooManyAttempts(ValidationError, BadRequest):
    """A form shows it as its error. Out of a view, Django answers 400."""

    def __init__(self, seconds: int) -> None:
        minutes = math.ceil(seconds / 60)
        super().__init__(f"There have been too many attempts. Try again in {minutes} min.")
        self.seconds = seconds


class Throttle:
    """How often each of some things, named by a tuple of texts, may happen in one window."""

    def __init__(self, limits: Mapping[tuple[str, ...], int]) -> None:
        window = int(time.time()) // WINDOW
        self._ends_at = (window + 1) * WINDOW
        # Hashed, since people type passwords into the username box.
        self._limits = {
            salted_hmac("throttle", repr((window, scope)), algorithm="sha256").hexdigest(): limit
            for scope, limit in limits.items()
        }

    @classmethod
    def for_address(cls, request: HttpRequest, what: str, limit: int) -> Self:
        return cls({(what, client_address(request)): limit})

    def count(self) -> None:
        """Count one more, or raise `TooManyAttempts`."""
        self._take()

    def count_if_fails(self, check: Callable[[], T]) -> T:
        """The result of `check`, which counts only if it is false.

        It is counted first and given back after, or a burst would all pass before the first failed.
        """
        checked_by = int(time.time()) + LONGEST_CHECK
        self._take(Attempts.pending.add(1), Attempts.checked_by.set(checked_by))
        result = check()
        ending = [Attempts.pending.add(-1), *([Attempts.tally.add(-1)] if result else [])]
        # At worst a right password is counted, which is no reason to turn it away.
        with suppress(NotFound, Unavailable), outside_transaction(), transaction() as writes:
            for id in self._limits:
                writes.apply(Attempts, id, actions=ending)
        return result

    @outside_transaction()
    def _take(self, *more: Action) -> None:
        actions = [Attempts.tally.add(1), Attempts.expires_at.set(self._ends_at), *more]

        def attempt() -> None:
            try:
                with transaction() as writes:
                    for id, limit in self._limits.items():
                        has_room = Attempts.tally.does_not_exist() | (Attempts.tally < limit)
                        writes.apply(Attempts, id, actions=actions, only_if=has_room, create=True)
            except Conflict as full:
                # Many right passwords at once, as from one school, wait for each other.
                if all(_may_make_room(failure.current) for failure in full.failures):
                    raise
                raise TooManyAttempts(max(1, self._ends_at - int(time.time()))) from None

        retrying(attempt, "the count of attempts")


def _may_make_room(counter: Entity | None) -> bool:
    return (
        isinstance(counter, Attempts) and counter.pending > 0 and counter.checked_by > time.time()
    )


def for_sign_in(request: HttpRequest, username: str) -> Throttle:
    name, address = account_id(username), client_address(request)
    # A browser that has signed in before has its own count, which no stranger can use up.
    if browser := request.get_signed_cookie(_cookie_for(name), None):
        return Throttle({("device", browser): FAILURES_FOR_NAME_AT_ADDRESS})
    return Throttle(
        {
            ("name at address", name, address): FAILURES_FOR_NAME_AT_ADDRESS,
            ("address", address): FAILURES_AT_ADDRESS,
            ("name", name): FAILURES_FOR_NAME,
        }
    )


def remember_browser(response: HttpResponseBase, username: str) -> None:
    """Let this browser sign in to the account even while strangers guess its password."""
    response.set_signed_cookie(
        _cookie_for(account_id(username)),
        secrets.token_hex(8),
        path=resolve_url(settings.LOGIN_URL),
        max_age=timedelta(days=365),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _cookie_for(name: str) -> str:
    """One for each account, as a browser may be shared. The signature covers the cookie's name."""
    return f"known_{salted_hmac('device', name, algorithm='sha256').hexdigest()[:24]}"


def client_address(request: HttpRequest) -> str:
    """The address by which a visitor is counted."""
    given = str(request.META.get("REMOTE_ADDR", ""))
    try:
        address = ipaddress.IPv6Address(given)
    except ValueError:
        return given
    # One IPv6 subscriber has a whole /64 to choose from.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
