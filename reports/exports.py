"""Products and orders as spreadsheet rows."""

import heapq
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from catalog.models import products
from catalog.models.product import DETAILS
from catalog.money import rounded
from orders.models import CANCELLED, STATUSES, Order, orders
from orders.period import Period
from orders.queries import placed_between
from tablestock import is_upgraded

_DETAILS = (*DETAILS, "tax_rate")
PRODUCT_HEADER = (
    *("id", "name", "description", "price", "stock", "archived"),
    *_DETAILS,
    *("on_hand", "counted"),
)
ORDER_HEADER = (
    *("order", "reference", "user", "status", "placed_at_utc"),
    *("product", "name", "quantity", "price", "total"),
    *("order_number", "shop_day", "revenue"),
)


def product_rows() -> Iterator[tuple[str | int | Decimal | None, ...]]:
    for product in products.all():
        price = None if product.price is None else rounded(product.price)
        archived = "yes" if product.archived else ""
        levels = product.levels
        stock, on_hand = (levels.available, levels.on_hand) if product.counted else (None, None)
        first = product.id, product.name, product.description, price, stock, archived
        details = (getattr(product, name) for name in _DETAILS)
        yield *first, *details, on_hand, "yes" if product.counted else "no"


def order_rows(
    period: Period | None = None, status: str | None = None
) -> Iterator[tuple[str | int | Decimal, ...]]:
    period = period or Period()
    for order in _orders(period, [status] if status else STATUSES):
        placed = day = ""
        if order.placed_at:
            # Spreadsheets read this as a time, and ISO 8601 with a zone as text.
            placed = f"{order.placed_at:%Y-%m-%d %H:%M:%S}"
            day = str(period.day_of(order.placed_at))
        about = (order.id, order.reference, order.parent_id, order.status, placed)
        number = order.label if order.number else ""
        for line in order.lines:
            total = rounded(line.total)
            revenue = rounded(Decimal(0)) if order.status == CANCELLED else total
            sold = (line.product_id, line.name, line.quantity, rounded(line.price), total)
            yield (*about, *sold, number, day, revenue)


def _orders(period: Period, statuses: Sequence[str]) -> Iterator[Order]:
    if (period.first or period.last) and is_upgraded(Order.by_time):
        yield from placed_between(period.start, period.end, statuses)
        return
    # This way needs no upgrade, and finds other programs' orders too.
    by_id = heapq.merge(*map(orders.in_group, statuses), key=attrgetter("id"))
    # An order that is shipped or cancelled meanwhile can be listed under two statuses.
    for _, sightings in groupby(by_id, key=attrgetter("ids")):
        order = max(sightings, key=attrgetter("version"))
        if period.holds(order.placed_at):
            yield order
