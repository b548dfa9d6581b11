"""Many independent writes, packed into as few transactions as they fit in."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tablestock.table.errors import Invalid, Refused
from tablestock.table.schema.tables import Address
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES
from tablestock.table.writing.transactions import Transaction, open_transaction, staging

T = TypeVar("T")
Failure = Refused | Invalid


def write_each(
    items: Iterable[T], stage: Callable[[Transaction, T], object]
) -> Iterator[tuple[T, Failure | None]]:
    """Store what `stage` writes for each item. Gives each item with what stopped it, if anything.

    One item's writes are stored together or not at all. Nothing happens until this is iterated.
    """

    def plan_for(item: T) -> Plan:
        plan = Plan()
        with staging(plan) as writes:
            stage(writes, item)
        return plan

    return commit_each(items, plan_for)


def commit_each(
    items: Iterable[T], plan_for: Callable[[T], Plan]
) -> Iterator[tuple[T, Failure | None]]:
    if open_transaction():
        raise TypeError("This takes many transactions, so it cannot be done inside one.")
    batch: list[tuple[T, Plan]] = []
    touched: set[Address] = set()
    size = 0
    for item in items:
        try:
            plan = plan_for(item)
            # An item that writes nothing takes room too, so that a batch stays small.
            rows = len(plan) or 1
        except (Refused, Invalid) as error:
            yield from _commit(batch)
            batch, touched, size = [], set(), 0
            yield item, error
            continue
        if size + rows > MAX_WRITES or not touched.isdisjoint(plan.addresses):
            yield from _commit(batch)
            batch, touched, size = [], set(), 0
        batch.append((item, plan))
        touched |= plan.addresses
        size += rows
    yield from _commit(batch)


def _commit(batch: list[tuple[T, Plan]]) -> Iterator[tuple[T, Failure | None]]:
    try:
        Plan.joined(plan for _, plan in batch).commit()
    except (Refused, Invalid) as error:
        if len(batch) == 1:
            yield batch[0][0], error
            return
        # One of them is at fault, or together they are too large.
        yield from _commit(batch[: len(batch) // 2])
        yield from _commit(batch[len(batch) // 2 :])
    else:
        yield from ((item, None) for item, _ in batch)
