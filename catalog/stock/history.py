"""A product's history: its movements, and the sales between them."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, cast

from catalog.models import Movement, Product, movements
from catalog.models.movement import KINDS
from tablestock import Page, is_upgraded


class Event(NamedTuple):
    what: str
    change: int
    at: datetime | None = None
    by: str = ""
    reason: str = ""


def history(product: Product, cursor: str | None = None) -> Page[Event]:
    """Newest first. The changes on all pages add up to the product's balance."""
    indexed = is_upgraded(Movement.by_time)
    stored = (
        movements.through(Movement.by_time, product.id) if indexed else movements.of(product.id)
    )
    listing = stored.reversed()
    page = listing.page(cursor)
    following = listing.page(page.next_cursor, size=1).items if page.next_cursor else []
    # Each movement, with the one before it.
    earlier: list[Movement | None] = [*page.items, *following, None]
    levels, events = product.levels, []
    if not page.previous_cursor:
        if levels.unexplained:
            why = "Another program changed the quantity. A count sets it right."
            events.append(Event("Changed outside the shop", levels.unexplained, reason=why))
        events += _sales(earlier[0], levels.sold)
    for movement, before in zip(page, earlier[1:], strict=False):
        what = f"{KINDS.get(movement.kind, movement.kind)} {movement.units}"
        events.append(Event(what, movement.change, movement.at, movement.by, movement.reason))
        events += _sales(before, movement.sold_before)
    opening = product.opening if product.audited else product.quantity
    if opening and not page.next_cursor:
        events.append(
            Event(f"Opening {opening}", opening, reason="What another program had stored")
        )
    return replace(cast(Page[Event], page), items=events)


def _sales(since: Movement | None, sold_by_then: int) -> list[Event]:
    units = sold_by_then - (since.sold_before if since else 0)
    if not units:
        return []
    if since and not since.has(Movement.sold_before):
        return [Event(f"Sold {units}", -units, reason="All earlier orders, less cancelled ones")]
    if units < 0:
        return [Event(f"Cancelled {-units}", -units, reason="Cancelled orders, less new ones")]
    return [Event(f"Sold {units}", -units, reason="Orders, less cancelled ones")]
