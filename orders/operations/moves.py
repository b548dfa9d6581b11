"""Shipping and cancelling. The stock follows in the same transaction, if it fits in one.

If it does not, the first transaction closes the order and each one records how many lines are
done. Closing the order again, or the upgrade, finishes what was interrupted.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from catalog.models import Product, products
from catalog.stock import limits, sales
from catalog.stock.turns import Overtaken
from orders.models import CANCELLED, PLACED, SHIPPED, Line, Order, orders
from orders.notices import stage_notice
from tablestock import Busy, Conflict, Refused, TooLarge, Transaction, retrying, transaction


def ship_order(order: Order, *, by: str) -> None:
    """Raises `Conflict`, carrying the order as it is now, unless it is still placed."""
    _close(order, SHIPPED, by)


def cancel_order(order: Order, *, by: str) -> None:
    """Return the stock, exactly once. Raises `Conflict` as `ship_order` does."""
    _close(order, CANCELLED, by)


def waiting_units(order: Order) -> dict[str, int]:
    """What the stock counts as waiting for this order, by product."""
    return _units(order.lines if order.status == PLACED else _unsettled_lines(order))


def is_unfinished(order: Order) -> bool:
    return bool(_unsettled_lines(order))


def finish(order: Order) -> None:
    while lines := _unsettled_lines(order):
        # A conflict means that someone else is finishing it too.
        with suppress(Conflict):
            _settle_some(order, lines, order.status, order.closed_by)
        order = orders.get(order.parent_id, order.id)


def _close(order: Order, status: str, by: str) -> None:
    if order.status == PLACED:
        try:
            if _settle_some(order, order.lines, status, by) < len(order.lines):
                finish(orders.get(order.parent_id, order.id))
        except Conflict as conflict:
            if isinstance(conflict.current, Order):
                finish(conflict.current)
            raise
        return
    finish(order)
    if not (order.status == status and is_unfinished(order)):
        raise Conflict(Order, order.ids, order)


def _settle_some(order: Order, lines: tuple[Line, ...], status: str, by: str) -> int:
    """One transaction for as many of the lines as fit. Returns how many."""
    try:
        retrying(lambda: _settle(order, lines, status, by), "the stock", on=(Overtaken, Busy))
    except TooLarge:
        if len(lines) < 2:
            raise
        return _settle_some(order, lines[: len(lines) // 2], status, by)
    return len(lines)


def _settle(order: Order, lines: tuple[Line, ...], status: str, by: str) -> None:
    # The shop never deletes a sold product, but another program may have.
    found = products.get_many(line.product_id for line in lines)
    stocked = {id: product for id, product in found.items() if not product.deleting}
    try:
        with transaction(wait=not any(product.drop for product in stocked.values())) as writes:
            _stage_order(writes, order, len(lines), status, by)
            for id, units in _units(lines).items():
                if id in stocked:
                    _stage_stock(writes, order, stocked[id], units, status)
    except Refused as error:
        if sales.is_about_stock(error):
            raise Overtaken from error
        raise


def _stage_order(writes: Transaction, order: Order, lines: int, status: str, by: str) -> None:
    if order.status != PLACED:
        writes.adjust(order, only_if=order.unchanged(Order.settled), settled=order.settled + lines)
        return
    closed = {"status": status, "closed_at": datetime.now(UTC), "closed_by": by, "settled": lines}
    writes.adjust(order, only_if=Order.status == PLACED, **closed)
    stage_notice(writes, order, status)


def _stage_stock(
    writes: Transaction, order: Order, product: Product, units: int, status: str
) -> None:
    if status == SHIPPED:
        sales.ship(writes, product, units)
        return
    sales.put_back(writes, product, units, order.placed_at)
    if product.drop and product.drop.id in order.drops:
        limits.return_allowance(writes, product.drop, order.parent_id, units)


def _unsettled_lines(order: Order) -> tuple[Line, ...]:
    """The lines of a closed order that the stock has yet to follow."""
    return order.lines[order.settled :] if order.settled else ()


def _units(lines: tuple[Line, ...]) -> dict[str, int]:
    return {line.product_id: line.quantity for line in lines}


@dataclass
class Shipment:
    shipped: list[Order] = field(default_factory=list)
    shipped_before: list[Order] = field(default_factory=list)
    cancelled: list[Order] = field(default_factory=list)


def ship_orders(chosen: Iterable[Order], *, by: str) -> Shipment:
    shipment = Shipment()
    for order in chosen:
        try:
            ship_order(order, by=by)
        except Conflict as conflict:
            if not isinstance(now := conflict.current, Order):
                raise
            (shipment.shipped_before if now.status == SHIPPED else shipment.cancelled).append(now)
        else:
            shipment.shipped.append(order)
    return shipment
