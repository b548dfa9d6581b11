"""Lists of orders, each in the order of placing."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter

from catalog.models import Product, products
from orders.models import PLACED, STATUSES, Delivery, Order, orders
from tablestock import Invalid, Listing, Page, is_upgraded

PAGE_SIZE = 25
BAD_CURSOR = "This link to a page is damaged. Start again from the first page."
# A customer's orders are stored in the order in which their forms were opened. Sorting this many
# at a time as they are read spares every checkout an index entry.
_SORTED_AT_ONCE = 10 * PAGE_SIZE
_READ_AT_ONCE = 500
_TICK = timedelta(microseconds=1)
_LONG_AGO = datetime(100, 1, 1, tzinfo=UTC)


def turn(order: Order) -> tuple[datetime, str]:
    """Sorts orders as they were placed. Another program's may not say when."""
    return order.placed_at or _LONG_AGO, order.id


def queue(status: str) -> Listing[Order]:
    """Waiting orders oldest first, since those ship first; the others newest first."""
    indexed = is_upgraded(Order.by_time)
    listing = orders.through(Order.by_time, status) if indexed else orders.in_group(status)
    return listing if status == PLACED else listing.reversed()


def queue_page(status: str, cursor: str | None = None) -> Page[Order]:
    page = queue(status).page(cursor)
    # Until the upgrade, pages go by ID, and only each by itself can be put in order.
    page.items.sort(key=turn, reverse=status != PLACED)
    return page


def short_for(shown: Iterable[Order]) -> list[Product]:
    """The products that these orders wait for, and of which the shelf has too few."""
    ids = (line.product_id for order in shown if order.status == PLACED for line in order.lines)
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


def placed_between(
    start: datetime | None, end: datetime | None, statuses: Sequence[str] = STATUSES
) -> Iterator[Order]:
    """From `start` until just before `end`, oldest first. Raises `NeedsUpgrade`.

    An order that ships meanwhile moves from one list to another. So each stretch of time is read
    from the waiting orders first: the order is then met once or twice, and never missed.
    """
    last = end and end - _TICK
    waiting = orders.through(Order.by_time, PLACED).between(start, last)
    closed = [orders.through(Order.by_time, status) for status in statuses if status != PLACED]
    cursor = None
    while True:
        page: Page[Order] = waiting.page(cursor, _READ_AT_ONCE) if PLACED in statuses else Page([])
        if (cursor := page.next_cursor) and not page.items:
            continue
        until = turn(page.items[-1])[0] if cursor else last
        stretch = heapq.merge(page, *(each.between(start, until) for each in closed), key=turn)
        for _, sightings in groupby(stretch, key=attrgetter("ids")):
            yield max(sightings, key=attrgetter("version"))
        if not (cursor and until):
            return
        start = until + _TICK


def last_delivery(user_id: str) -> Delivery | None:
    """Remembering them this way costs a checkout no write."""
    recent = sorted(orders.of(user_id).reversed().page(size=10), key=turn, reverse=True)
    return next((order.delivery for order in recent if order.delivery), None)


def any_order(id: str, likely_buyer: str) -> Order:
    """For staff. Knowing the buyer avoids the index, which may not have the order yet."""
    return orders.get_or_none(likely_buyer, id) or orders.find(id)


def with_ids(ids: Iterable[tuple[str, str]]) -> list[Order]:
    """Those that exist, each named by its buyer's ID and its own."""
    return [order for pair in ids if (order := orders.get_or_none(*pair))]
