"""A request with an `Idempotency-Key` happens once, however often and wherever it is sent.

The first one stores a token under the key, and what they all create is named by that token.
So those that run at once, or after a crash, meet on one row.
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
    Independents,
    Integer,
    Refused,
    TableError,
    Text,
    TextList,
    Unavailable,
    independent,
    retrying,
    transaction,
)
from tablestock.rest.errors import Problem

HEADER = "Idempotency-Key"
LONGEST_KEY = 255
KEPT_SECONDS = 24 * 3600


class IdempotencyKey(Entity):
    key = independent("#IDEMPOTENCY", listed=False)
    never_shown = True
    transient = True

    token: Text = Text()
    # A digest of the request. It is blank after a refusal, which leaves the key free.
    request: Text = Text()
    # The IDs of what the request made.
    made: TextList = TextList(max_length=2048)
    expires_at: Integer = Integer()


_keys = Independents(IdempotencyKey)


def once(request: Request, make: Callable[[str], Entity]) -> Entity | tuple[str, ...]:
    """What `make(token)` gives, or its IDs if an earlier request has made it."""
    if HEADER not in request.headers:
        return make(str(ULID()))
    if not 0 < len(request.headers[HEADER]) <= LONGEST_KEY:
        raise Problem(400, f"An {HEADER} has 1 to {LONGEST_KEY} characters.")
    # A username can pass to a later account.
    user = getattr(request.user, "id", None) or getattr(request.user, "pk", None)
    id = hashlib.sha256(ascii((user, request.headers[HEADER])).encode()).hexdigest()
    digest = _digest(request)
    claim = retrying(lambda: _claim(id, digest), "the idempotency key", on=Refused)
    if claim.made:
        return tuple(claim.made)
    try:
        entity = make(claim.token)
    except Exception as error:
        if (twin := _made_by_a_twin(error)) is None:
            if _did_nothing(error):
                _settle(claim, request="")
            raise
        entity = twin
    _settle(claim, request=digest, made=entity.ids)
    return entity


def _claim(id: str, digest: str) -> IdempotencyKey:
    if (claim := _keys.get_or_none(id)) is None:
        expires_at = int(time.time()) + KEPT_SECONDS
        new = IdempotencyKey(id=id, token=str(ULID()), request=digest, expires_at=expires_at)
        return _keys.create(new)
    if claim.request not in ("", digest):
        raise Problem(422, f"This {HEADER} was used for another request. Send a new key.")
    # It keeps its token, since a twin of the refused request may yet succeed.
    return claim if claim.request else _keys.update(claim, request=digest)


def _made_by_a_twin(error: Exception) -> Entity | None:
    failures = error.failures if isinstance(error, Refused) else ()
    return next(
        (it.current for it in failures if isinstance(it, AlreadyExists) and it.repeated), None
    )


def _did_nothing(error: Exception) -> bool:
    if isinstance(error, TableError):
        return not isinstance(error, Unavailable)
    return getattr(error, "status_code", 500) < 500


def _settle(claim: IdempotencyKey, **values: object) -> None:
    # If this is lost, the next request does the work again and finds it done.
    with suppress(Refused, Unavailable), transaction() as writes:
        writes.adjust(claim, only_if=IdempotencyKey.made.does_not_exist(), **values)


def _digest(request: Request) -> str:
    """Keyed, since a body may hold a secret."""
    text = json.dumps([request.method, request.path, request.data], sort_keys=True, default=str)
    return salted_hmac("idempotency", text, algorithm="sha256").hexdigest()
