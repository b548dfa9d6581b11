"""What the threads of one process know together about a product that they compete for.

None of this guards the stock: the conditions do. It saves writes that are sure to fail.
"""

import random
import threading
import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count


class Overtaken(Exception):
    """What was read of the stock is out of date, so it is read again."""


class News:
    def __init__(self) -> None:
        # Held by the one buyer who finishes a half-done change to the drop.
        self.mending = threading.Lock()
        # Set by a refusal, and cleared by a read that finds plenty. Meanwhile buyers read first.
        self.doubted = False
        self.told_at = 0.0
        # A drop's lanes that were empty when last read.
        self.empty_lanes: frozenset[str] = frozenset()
        self._next_lane = count(random.SystemRandom().randrange(2**16))

    def choose_lane(self, ids: Sequence[str]) -> str:
        """Each in turn from a random start, so that they run out together."""
        stocked = [id for id in ids if id not in self.empty_lanes] or ids
        return stocked[next(self._next_lane) % len(stocked)]

    def tell_others(self) -> None:
        self.doubted, self.told_at = True, time.monotonic()


def news_of(product_id: str, stamp: str) -> News:
    return _news(product_id, stamp.rpartition(":")[0])


@lru_cache(maxsize=4096)
def _news(product_id: str, life: str) -> News:
    return News()


def expect_no_news(news: Iterable[News], *, since: float) -> None:
    """Raises `Overtaken` if a buyer ahead in the row's queue was refused since that moment."""
    if any(each.told_at > since for each in news):
        raise Overtaken
