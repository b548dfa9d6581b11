"""Orders as spreadsheet rows: one for each line, oldest order first."""

import heapq
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from catalog.models import is_scratch
from catalog.money import to_cents
from orders.models import STATUSES, orders
from tablestock.sheets.writing import Value

HEADER = (
    *("order", "reference", "user", "status", "placed_at_utc"),
    *("product", "name", "quantity", "price", "total"),
)


def order_rows() -> Iterator[tuple[Value, ...]]:
    by_id = heapq.merge(*map(orders.in_group, STATUSES), key=attrgetter("id"))
    # An order that is shipped or cancelled meanwhile can be listed under two statuses.
    for _, sightings in groupby(by_id, key=attrgetter("ids")):
        order = max(sightings, key=attrgetter("version"))
        if is_scratch(order.parent_id):
            continue
        # Spreadsheets read this as a time, and ISO 8601 with a zone as text.
        placed = f"{order.placed_at:%Y-%m-%d %H:%M:%S}" if order.placed_at else ""
        about = (order.id, order.reference, order.parent_id, order.status, placed)
        for line in order.lines:
            amounts = (to_cents(line.price), to_cents(line.total))
            yield (*about, line.product_id, line.name, line.quantity, *amounts)
