"""Lists of orders, each in the order of placing."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import NamedTuple

from catalog.models import Product, products, users
from orders.models import CANCELLED, PLACED, STATUSES, Order, orders
from orders.periods import Period
from orders.states import DUE, WAITING
from tablestock import Invalid, Listing, NotFound, Page, is_upgraded, side_by_side

UNPAID = "unpaid"
# The desk's lists. An order that awaits payment is not among the placed ones.
TABS = {PLACED: "Placed", UNPAID: "Awaiting payment"} | {
    status: status.capitalize() for status in STATUSES
}
PAGE_SIZE = 25
BAD_CURSOR = "This link to a page is damaged. Start again from the first page."
# A customer's orders are stored in the order in which their forms were opened. Sorting this many
# at a time as they are read spares every checkout an index entry.
_SORTED_AT_ONCE = 2 * PAGE_SIZE
_READ_AT_ONCE = 500
_TICK = timedelta(microseconds=1)
_LONG_AGO = datetime(100, 1, 1, tzinfo=UTC)


def turn(order: Order) -> tuple[datetime, str]:
    """Sorts orders as they were placed. Another program's may not say when."""
    return order.placed_at or _LONG_AGO, order.id


def is_awaited(order: Order) -> bool:
    """Whether the shop waits for its money. One that is paid on delivery is shipped first."""
    return order.awaits_payment or (order.payment == DUE and order.status not in WAITING)


def queue_page(tab: str, cursor: str | None = None) -> Page[Order]:
    """`tab` is one of `TABS`. Those that need work come oldest first, the others newest first."""
    oldest_first = tab in (UNPAID, *WAITING)
    if tab == UNPAID:
        listing = awaited()
    elif tab in WAITING:
        listing = by_time(tab).where(lambda order: not is_awaited(order))
    else:
        listing = by_time(tab).reversed()
    page = listing.page(cursor)
    page.items.sort(key=turn, reverse=not oldest_first)
    return page


def by_time(status: str) -> Listing[Order]:
    """On a table that another program has filled, they go by ID until the upgrade."""
    indexed = is_upgraded(Order.by_time)
    return orders.through(Order.by_time, status) if indexed else orders.in_group(status)


def awaited() -> Listing[Order]:
    due = orders.through(Order.by_due) if is_upgraded(Order.by_due) else by_time(PLACED)
    return due.where(is_awaited)


def short_for(shown: Iterable[Order]) -> list[Product]:
    """The products that these orders wait for, and of which the shelf has too few."""
    ids = (line.product_id for order in shown if order.status in WAITING for line in order.lines)
    return [product for product in products.get_many(ids).values() if product.shortfall]


def of_customer(user_id: str, cursor: str | None = None) -> Page[Order]:
    """Newest first. A cursor is a place in a stretch of orders, then that stretch's own cursor."""
    place, _, stretch_cursor = (cursor or "0").partition(".")
    if place not in map(str, range(0, _SORTED_AT_ONCE, PAGE_SIZE)):
        raise Invalid(BAD_CURSOR)
    stretch = orders.of(user_id).reversed().page(stretch_cursor or None, _SORTED_AT_ONCE)
    newest = sorted(stretch, key=turn, reverse=True)
    # A stretch of large orders is shorter, since one call reads only 1 MB.
    start = min(int(place), max(len(newest) - 1, 0) // PAGE_SIZE * PAGE_SIZE)
    end = start + PAGE_SIZE
    later = stretch.next_cursor and f"0.{stretch.next_cursor}"
    earlier = stretch.previous_cursor and f"{_SORTED_AT_ONCE - PAGE_SIZE}.{stretch.previous_cursor}"
    return Page(
        newest[start:end],
        f"{end}.{stretch_cursor}" if end < len(newest) else later,
        f"{start - PAGE_SIZE}.{stretch_cursor}" if start else earlier,
    )


def placed_between(start: datetime | None, end: datetime | None) -> Iterator[Order]:
    """From `start` until just before `end`, oldest first. Raises `NeedsUpgrade`.

    An order that ships meanwhile moves from one list to another. So each stretch of time is read
    from the waiting orders first: the order is then met once or twice, and never missed.
    """
    last, cursor = end and end - _TICK, None
    waiting = orders.through(Order.by_time, PLACED).between(start, last)
    closed = [orders.through(Order.by_time, status) for status in STATUSES if status != PLACED]
    while True:
        page = waiting.page(cursor, _READ_AT_ONCE)
        if (cursor := page.next_cursor) and not page.items:
            continue
        until = turn(page.items[-1])[0] if cursor else last
        begun = side_by_side(*(partial(_begun, each.between(start, until)) for each in closed))
        stretch = heapq.merge(page, *begun, key=turn)
        yield from _each_once(stretch)
        if not (cursor and until):
            return
        start = until + _TICK


def _begun(listing: Listing[Order]) -> Iterator[Order]:
    """Its orders, of which the first page is read now."""
    reading = iter(listing)
    return chain(list(islice(reading, 1)), reading)


def _each_once(merged: Iterable[Order]) -> Iterator[Order]:
    """An order that is shipped or cancelled meanwhile can be listed under two statuses."""
    for _, sightings in groupby(merged, key=attrgetter("ids")):
        yield max(sightings, key=attrgetter("version"))


def every_order(period: Period, statuses: Sequence[str] = STATUSES) -> Iterator[Order]:
    """Those that have one of the statuses when the reading begins, however long it takes."""
    dated = (period.first or period.last) and is_upgraded(Order.by_time)

    def listed(status: str) -> Listing[Order]:
        if dated:
            last = period.end and period.end - _TICK
            return orders.through(Order.by_time, status).between(period.start, last)
        # This way finds other programs' orders too.
        return orders.in_group(status).where(lambda order: period.holds(order.placed_at))

    # These can move to a part of another list that is already read. Late money revives an order.
    movable = [status for status in (CANCELLED, *WAITING) if status in statuses]
    unmet = {order.ids for status in movable for order in listed(status)}
    merged = heapq.merge(*map(listed, statuses), key=turn if dated else attrgetter("id"))
    for order in _each_once(merged):
        unmet.discard(order.ids)
        yield order
    yield from with_ids((buyer, id) for buyer, id in sorted(unmet))


def any_order(id: str, likely_buyer: str) -> Order:
    """For staff. Knowing the buyer avoids the index, which may not have the order yet."""
    return (orders.get_or_none(likely_buyer, id) if likely_buyer else None) or orders.find(id)


def with_ids(ids: Iterable[tuple[str, str]]) -> list[Order]:
    """Those that exist, each named by its buyer's ID, which may be blank, and its own."""

    def read(buyer_id: str, id: str) -> Order | None:
        with suppress(NotFound):
            return orders.get(buyer_id, id) if buyer_id else orders.find(id)
        return None

    return list(filter(None, side_by_side(*(partial(read, *pair) for pair in ids))))


class Buyer(NamedTuple):
    """As pages and files show them. An erased one has no `id`, since it may name them."""

    id: str
    name: str

    def __str__(self) -> str:
        return self.name


def buyers(ids: Collection[str]) -> dict[str, Buyer]:
    found = users.get_many(ids).items()
    known = {id: Buyer(id if user.findable else "", str(user)) for id, user in found}
    return {id: known.get(id, Buyer(id, id)) for id in ids}
