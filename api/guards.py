"""What every request passes: the shop's rule on strangers, and the limit on requests."""

from dataclasses import dataclass, field
from itertools import count
from time import time
from typing import Any

from django.conf import settings
from rest_framework.exceptions import Throttled
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from catalog.caches import Cache
from tablestock.auth import Throttle, TooManyAttempts, client_address
from tablestock.rest import TokenAuthentication

# In a quarter of an hour.
FOR_ACCOUNT = 3000
FOR_STRANGERS_AT_ADDRESS = 1000
# A process tells the table of this many requests at once, so most requests cost no write.
BATCH = 20


class ShopIsOpen(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_authenticated or not settings.TABLESTOCK_REQUIRE_LOGIN


@dataclass
class _Caller:
    requests: "count[int]" = field(default_factory=lambda: count(1))
    refused_until: float = 0


_callers: Cache[_Caller] = Cache(10_000, max_age=24 * 3600)


class ThrottledTokens(TokenAuthentication):
    """It counts here, since DRF's throttles never see a wrong token or a request without rights."""

    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        found = None
        try:
            found = super().authenticate(request)
        finally:
            if found:
                _count(("API account", found[0].id), FOR_ACCOUNT)
            else:
                _count(("API address", client_address(request)), FOR_STRANGERS_AT_ADDRESS)
        return found


def _count(who: tuple[str, str], limit: int) -> None:
    caller = _callers.get(who, _Caller)
    if caller.refused_until <= time() and next(caller.requests) % BATCH == 0:
        try:
            Throttle({who: limit // BATCH}).count()
        except TooManyAttempts as error:
            caller.refused_until = time() + error.seconds
    if (wait := caller.refused_until - time()) > 0:
        raise Throttled(wait)
