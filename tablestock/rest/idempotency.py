"""A request with an `Idempotency-Key` happens once, however often and wherever it is sent.

The first one stores a token under the key, and what they all create is named by that token.
So those that run at once, or after a crash, meet on one row. An entity whose key is made in
another way is noted under the key by the transaction that creates it.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress

from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from ulid import ULID

from tablestock import (
    AlreadyExists,
    Entity,
    Refused,
    TableError,
    Unavailable,
    retrying,
    transaction,
)
from tablestock.models import IdempotencyKey, idempotency_keys
from tablestock.rest.errors import Problem

HEADER = "Idempotency-Key"
LONGEST_KEY = 255
KEPT_SECONDS = 24 * 3600


class Once:
    """One request's use of its key. Without the header, nothing is stored."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._claim: IdempotencyKey | None = None
        self._recording = False

    def run(self, make: Callable[[str], Entity]) -> Entity | tuple[str, ...]:
        """What `make(token)` gives, or its IDs if another request has made it."""
        if HEADER not in self._request.headers:
            return make(str(ULID()))
        digest = _digest(self._request)
        id = _id(self._request, digest)
        claim = retrying(lambda: _claim(id, digest), "the idempotency key", on=Refused)
        self._claim, self._digest = claim, digest
        if claim.made:
            return tuple(claim.made)
        try:
            entity = make(claim.token)
        except Exception as error:
            failures = error.failures if isinstance(error, Refused) else ()
            if any(it.entity_type is IdempotencyKey for it in failures):
                return self.run(make)
            for it in failures:
                if it.current and self._made_it(it):
                    self._settle(it.current)
                    return it.current.ids
            if _did_nothing(error):
                self._settle(None)
            raise
        self._settle(entity)
        return entity

    def record(self, made: Entity | None) -> None:
        """Note what was made, or free the key. It joins an open transaction."""
        if self._claim is None:
            return
        values = {"request": self._digest, "made": made.ids} if made else {"request": ""}
        self._recording = True
        with transaction() as writes:
            writes.adjust(self._claim, only_if=IdempotencyKey.made.does_not_exist(), **values)
            writes.on_commit(lambda: setattr(self, "_claim", None))

    def _made_it(self, refusal: Refused) -> bool:
        """Whether the row in the way is this request's own, from an earlier sending."""
        # Their row holds no token, so an equal one counts as repeated. The key's row knows better.
        trusted = refusal.entity_type.key.table.ours or not self._recording
        return isinstance(refusal, AlreadyExists) and refusal.repeated and trusted

    def _settle(self, made: Entity | None) -> None:
        # If this is lost, the next request does the work again and finds it done.
        with suppress(Refused, Unavailable):
            self.record(made)


def _id(request: Request, digest: str) -> str:
    if not 0 < len(request.headers[HEADER]) <= LONGEST_KEY:
        raise Problem(400, f"An {HEADER} has 1 to {LONGEST_KEY} characters.")
    # A username can pass to a later account.
    user = getattr(request.user, "id", None) or getattr(request.user, "pk", None)
    # Strangers cannot be told apart, and one's key must not be in the way of another's.
    return hashlib.sha256(ascii((user or digest, request.headers[HEADER])).encode()).hexdigest()


def _claim(id: str, digest: str) -> IdempotencyKey:
    if (claim := idempotency_keys.get_or_none(id)) is None:
        expires_at = int(time.time()) + KEPT_SECONDS
        new = IdempotencyKey(id=id, token=str(ULID()), request=digest, expires_at=expires_at)
        return idempotency_keys.create(new)
    if claim.request not in ("", digest):
        raise Problem(422, f"This {HEADER} was used for another request. Send a new key.")
    # It keeps its token, since a twin of the refused request may yet succeed.
    return claim if claim.request else idempotency_keys.update(claim, request=digest)


def _did_nothing(error: Exception) -> bool:
    if isinstance(error, TableError):
        return not isinstance(error, Unavailable)
    return getattr(error, "status_code", 500) < 500


def _digest(request: Request) -> str:
    """Keyed, since a body may hold a secret."""
    text = json.dumps([request.method, request.path, request.data], sort_keys=True, default=str)
    return salted_hmac("idempotency", text, algorithm="sha256").hexdigest()
