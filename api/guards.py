"""What every request passes: the shop's rule on strangers, and the limit on requests."""

from dataclasses import dataclass, field
from itertools import count
from time import time
from typing import Any

from django.conf import settings
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from catalog.caches import Cache
from tablestock.auth import Throttle, TooManyAttempts, client_address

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


class RequestLimit(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if request.user.is_authenticated:
            who, limit = ("API account", str(request.user.id)), FOR_ACCOUNT
        else:
            who, limit = ("API address", client_address(request)), FOR_STRANGERS_AT_ADDRESS
        self._caller = caller = _callers.get(who, _Caller)
        if self.wait() <= 0 and next(caller.requests) % BATCH == 0:
            try:
                Throttle({who: limit // BATCH}).count()
            except TooManyAttempts as error:
                caller.refused_until = time() + error.seconds
        return self.wait() <= 0

    def wait(self) -> float:
        return self._caller.refused_until - time()
