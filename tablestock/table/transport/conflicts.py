"""Doing a piece of work again after it lost a race."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tablestock.table.errors import Conflict
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.retries import tries

T = TypeVar("T")


def retrying(
    attempt: Callable[[], T],
    what: str,
    *,
    on: type[Exception] | tuple[type[Exception], ...] = Conflict,
) -> T:
    """Call `attempt` until it raises none of `on`. At the deadline, `Unavailable` names `what`."""
    lost = on if isinstance(on, tuple) else (on,)
    # No pause after the first try: whoever won that race has finished.
    with suppress(*lost):
        return attempt()
    table = current_table()
    for _ in tries(table.settings.deadline):
        with suppress(*lost):
            return attempt()
    raise table.unavailable(f"{what} keeps changing")
