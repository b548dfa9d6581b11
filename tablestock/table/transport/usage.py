"""Counts of DynamoDB calls, for the request log and for tests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Usage:
    # The name of each operation sent, such as "GetItem", retries included.
    calls: list[str] = field(default_factory=list)
    retries: int = 0
    capacity: float = 0.0
    # Writes that DynamoDB refused because a condition failed.
    conflicts: int = 0


_counting: ContextVar[tuple[Usage, ...]] = ContextVar("counting", default=())
# Reads that go side by side count together.
_lock = threading.Lock()


@contextmanager
def count_calls() -> Iterator[Usage]:
    """Count the DynamoDB calls that this thread makes within the block."""
    usage = Usage()
    token = _counting.set((*_counting.get(), usage))
    try:
        yield usage
    finally:
        _counting.reset(token)


@contextmanager
def uncounted() -> Iterator[None]:
    """For the backend's own upkeep, which would make a count depend on the clock."""
    token = _counting.set(())
    try:
        yield
    finally:
        _counting.reset(token)


def record(*, call: str = "", retries: int = 0, capacity: float = 0, conflicts: int = 0) -> None:
    for usage in _counting.get():
        with _lock:
            if call:
                usage.calls.append(call)
            usage.retries += retries
            usage.capacity += capacity
            usage.conflicts += conflicts
