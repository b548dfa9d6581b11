"""Counts the calls that wait for each other, with no clock and no threads."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

from tablestock import current_table, side_by_side


@contextmanager
def calls_in_a_row(monkeypatch):
    """Reads that are made side by side count as the longest of them."""
    count, table = SimpleNamespace(longest=0), current_table()
    call = table.call

    def counted(*args, **params):
        count.longest += 1
        return call(*args, **params)

    def at_once(*reads):
        start, ends, results = count.longest, [count.longest], []
        for read in reads:
            count.longest = start
            results.append(read())
            ends.append(count.longest)
        count.longest = max(ends)
        return tuple(results)

    modules = [it for it in sys.modules.copy().values() if it and it.__name__ != __name__]
    with monkeypatch.context() as patch:
        patch.setattr(table, "call", counted)
        for module in modules:
            if vars(module).get("side_by_side") is side_by_side:
                patch.setattr(module, "side_by_side", at_once)
        yield count
