"""One deadline for a piece of work, and the jittered pauses between tries within it."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tablestock.table.transport import usage

FIRST_PAUSE = 0.02
LONGEST_PAUSE = 1.0

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)
# Not the shared generator: seeded or forked workers would all pause alike.
_jitter = random.SystemRandom()


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Make all calls in the block share one deadline. With `None`, each call has its own."""
    token = _deadline.set(None if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Stop a shared deadline for set-up, or a cold process would give up without asking."""
    end, started = _deadline.get(), time.monotonic()
    with deadline(None):
        yield
    if end is not None:
        _deadline.set(end + time.monotonic() - started)


def tries(seconds: float) -> Iterator[float]:
    """Yield the time left for each try, until the deadline. `seconds` applies if none is shared."""
    end = _deadline.get() or time.monotonic() + seconds
    longest = FIRST_PAUSE
    while (left := end - time.monotonic()) > 0:
        yield left
        if (left := end - time.monotonic()) <= FIRST_PAUSE:
            return
        longest = min(2 * longest, LONGEST_PAUSE)
        # Never all that is left, or the last stretch before the deadline would go unused.
        time.sleep(_jitter.uniform(0, min(longest, left / 2)))
        usage.record(retries=1)


def now() -> float:
    return time.monotonic()


def sleep_until(moment: float) -> None:
    if (pause := moment - time.monotonic()) > 0:
        time.sleep(pause)
