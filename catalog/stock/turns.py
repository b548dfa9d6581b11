"""What the threads of one process know together about a product that they compete for.

None of this guards the stock: the conditions do. It saves writes that are sure to fail.
"""

import random
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import count


class Overtaken(Exception):
    """What was read of the stock is out of date, so it is read again."""


class Turn:
    def __init__(self, key: tuple[str, str]) -> None:
        self.key = key
        self.lock = threading.RLock()
        # Set by a refusal, and cleared by a read that finds plenty. Meanwhile buyers read first.
        self.doubted = False
        self.news_at = 0.0
        # A drop's lanes that were empty when last read.
        self.empty_lanes: frozenset[str] = frozenset()
        self._next_lane = count(random.SystemRandom().randrange(2**16))

    def choose_lane(self, ids: Sequence[str]) -> str:
        """Each in turn from a random start, so that they run out together."""
        stocked = [id for id in ids if id not in self.empty_lanes] or ids
        return stocked[next(self._next_lane) % len(stocked)]

    def tell_others(self) -> None:
        self.doubted, self.news_at = True, time.monotonic()


def turn_for(product_id: str, stamp: str) -> Turn:
    return _turn(product_id, stamp.rpartition(":")[0])


@lru_cache(maxsize=4096)
def _turn(product_id: str, life: str) -> Turn:
    return Turn((product_id, life))


@contextmanager
def in_turn(turns: Iterable[Turn], *, since: float) -> Iterator[None]:
    """Wait for the buyers ahead. Raises `Overtaken` if one has had news since that moment."""
    with ExitStack() as held:
        # Always in the same order, so that two carts never wait for each other.
        for turn in sorted(turns, key=lambda turn: turn.key):
            held.enter_context(turn.lock)
            if turn.news_at > since:
                raise Overtaken
        yield
