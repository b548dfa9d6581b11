"""Counts the calls that wait for each other, with no clock and no threads."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from tablestock import current_table, side_by_side
from tablestock.table.transport.usage import count_calls


@contextmanager
def calls_in_a_row() -> Iterator[SimpleNamespace]:
    """Reads that are made side by side count as the longest of them."""
    count, table = SimpleNamespace(longest=0), current_table()
    call = table.call

    def counted(*args: Any, **params: Any) -> object:
        before, reply = len(usage.calls), call(*args, **params)
        # The backend's periodic read of its own record is no page's, and is not among them.
        count.longest += len(usage.calls) > before
        return reply

    def at_once(*reads: Callable[[], object]) -> tuple[object, ...]:
        start, ends, results = count.longest, [count.longest], []
        for read in reads:
            count.longest = start
            results.append(read())
            ends.append(count.longest)
        count.longest = max(ends)
        return tuple(results)

    modules = [it for it in sys.modules.copy().values() if it and it.__name__ != __name__]
    with count_calls() as usage, ExitStack() as patches:
        patches.enter_context(patch.object(table, "call", counted))
        for module in modules:
            if vars(module).get("side_by_side") is side_by_side:
                patches.enter_context(patch.object(module, "side_by_side", at_once))
        yield count
