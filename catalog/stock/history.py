"""A product's history: its movements, and the sales between them."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, cast

from catalog.models import Movement, Product, movements
from catalog.models.movement import KINDS
from catalog.models.stocked import Levels
from tablestock import Listing, Page, is_upgraded, side_by_side


class Event(NamedTuple):
    what: str
    change: int
    at: datetime | None = None
    by: str = ""
    reason: str = ""


def history(product: Product, cursor: str | None = None) -> Page[Event]:
    """Newest first. The changes on all pages add up to the product's balance."""
    listing = _oldest_first(product).reversed()
    page, levels = side_by_side(lambda: listing.page(cursor), lambda: product.levels)
    # Above each movement stand the sales since, up to the next movement or else until now.
    later = listing.page(page.previous_cursor, size=1).items if page.previous_cursor else []
    events = [] if later else _changed_outside(levels)
    sold = later[0].sold_before if later else levels.sold
    for movement in page:
        events += _sales(movement, sold)
        sold = movement.sold_before
        what = KINDS.get(movement.kind, movement.kind)
        if movement.kind != "uncounted":
            what += f" {movement.units}"
        events.append(Event(what, movement.change, movement.at, movement.by, movement.reason))
    if not page.next_cursor:
        events += _sales(None, sold) + _opening(product)
    return replace(cast(Page[Event], page), items=events)


def _oldest_first(product: Product) -> Listing[Movement]:
    if is_upgraded(Movement.by_time):
        return movements.through(Movement.by_time, product.id)
    return movements.of(product.id)


def _changed_outside(levels: Levels) -> list[Event]:
    why = "Another program changed the quantity. A count sets it right."
    outside = Event("Changed outside the shop", levels.unexplained, reason=why)
    return [outside] if outside.change else []


def _opening(product: Product) -> list[Event]:
    units = product.opening if product.audited else product.quantity
    why = "What another program had stored"
    return [Event(f"Opening {units}", units, reason=why)] if units else []


def _sales(since: Movement | None, sold_by_then: int) -> list[Event]:
    units = sold_by_then - (since.sold_before if since else 0)
    if not units:
        return []
    if since and not since.has(Movement.sold_before):
        return [Event(f"Sold {units}", -units, reason="All earlier orders, less cancelled ones")]
    if units < 0:
        return [
            Event(
                f"Cancelled {-units}", -units, reason="Cancellations and returns, less new orders"
            )
        ]
    return [Event(f"Sold {units}", -units, reason="Orders, less cancellations and returns")]
