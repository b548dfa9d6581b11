"""What a process keeps of what it has read, so that a crowd costs no more than one visitor."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar
from weakref import ref

from django.http import HttpRequest

from tablestock import current_table
from tablestock.web import is_staff

T = TypeVar("T")

# Seconds for which strangers may be shown what has since changed.
MAX_AGE = 5
# The cookie of whoever has sent a form within that time.
JUST_WROTE = "just_wrote"


def needs_the_truth(request: HttpRequest) -> bool:
    return JUST_WROTE in request.COOKIES or is_staff(request)


class Cache(Generic[T]):
    """Holds values until their weights fill its `room`. The longest unused then goes first."""

    def __init__(
        self, room: int, weigh: Callable[[T], int] = lambda _: 1, max_age: float | None = None
    ) -> None:
        self._room, self._weigh, self._max_age = room, weigh, max_age
        self._kept: OrderedDict[Hashable, tuple[float, T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], T]) -> T:
        key, now = (ref(current_table()), key), time.monotonic()
        with self._lock:
            if (kept := self._kept.get(key)) and now - kept[0] < (self._max_age or MAX_AGE):
                self._kept.move_to_end(key)
                return kept[1]
        value = read()
        with self._lock:
            self._drop(key)
            self._kept[key] = now, value
            self._room -= self._weigh(value)
            while self._room < 0:
                self._drop(next(iter(self._kept)))
        return value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._drop((ref(current_table()), key))

    def _drop(self, key: Hashable) -> None:
        if kept := self._kept.pop(key, None):
            self._room += self._weigh(kept[1])
