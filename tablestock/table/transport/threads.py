"""Independent reads, made at the same time on a bounded number of threads."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar, overload

from tablestock.table.transport.connection import current_table

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")

MAX_THREADS = 32


@cache
def _pool(pid: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "tablestock")


@overload
def side_by_side(a: Callable[[], A], b: Callable[[], B], /) -> tuple[A, B]: ...
@overload
def side_by_side(
    a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], /
) -> tuple[A, B, C]: ...
@overload
def side_by_side(
    a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], d: Callable[[], D], /
) -> tuple[A, B, C, D]: ...
@overload
def side_by_side(*reads: Callable[[], A]) -> tuple[A, ...]: ...
def side_by_side(*reads: Callable[[], Any]) -> tuple[Any, ...]:
    """Call the functions at once, under the caller's deadline. Gives their results in order."""
    # The embedded engine has no network to wait for, and its snapshots belong to one thread.
    if len(reads) < 2 or current_table().embedded:
        return tuple(read() for read in reads)
    first, *others = reads
    futures: list[Future[Any]] = []
    try:
        futures += [_pool(os.getpid()).submit(copy_context().run, read) for read in others]
        results = [first()]
        # What no thread has begun is done here, so a full pool or a nested call never waits.
        for read, future in zip(others, futures, strict=True):
            results.append(read() if future.cancel() else future.result())
        return tuple(results)
    finally:
        wait([future for future in futures if not future.cancel()])
