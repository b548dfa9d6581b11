"""Shipping and cancelling. The stock follows in the same transaction, if it fits in one.

If it does not, the first transaction closes the order and each one records how many lines are
done. Closing the order again, or the upgrade, finishes what was interrupted.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from catalog.models import Product, products
from catalog.stock import limits, sales
from orders.conflicts import AwaitsPayment, MoveRefused
from orders.models import Line, Order, orders
from orders.operations.events import change, record, require
from orders.states import CANCEL, DUE, MOVES, SHIP, SHIPPED, WAITING, Move, Stock
from tablestock import TooLarge, Transaction, transaction

# What the stock does for an order that has come to each status.
_STOCK_FOR = {move.to: move.stock for move in MOVES.values() if move.to}


@dataclass
class Shipment:
    shipped: list[Order] = field(default_factory=list)
    shipped_before: list[Order] = field(default_factory=list)
    cancelled: list[Order] = field(default_factory=list)
    # Left where they were, since they await payment.
    unpaid: list[Order] = field(default_factory=list)


def ship_order(order: Order, *, by: str, tracking: str = "", unpaid: bool = False) -> Order:
    """Raises `MoveRefused` unless it is waiting, and `AwaitsPayment` unless paid or `unpaid`."""

    def check(order: Order) -> None:
        if order.awaits_payment and not unpaid:
            raise AwaitsPayment(Order, order.ids, order)

    return close(order, SHIP, check, by=by, text=tracking, tracking=tracking)


def ship_orders(chosen: Iterable[Order], *, by: str, unpaid: bool = False) -> Shipment:
    """Each is a transaction of its own, so that one stops no other."""
    shipment = Shipment()
    for order in chosen:
        try:
            shipment.shipped.append(ship_order(order, by=by, unpaid=unpaid))
        except AwaitsPayment as refusal:
            shipment.unpaid.append(refusal.order)
        except MoveRefused as refusal:
            now = refusal.order
            (shipment.shipped_before if now.status == SHIPPED else shipment.cancelled).append(now)
    return shipment


def cancel_order(order: Order, *, by: str, by_buyer: bool = False) -> Order:
    """Return the stock exactly once, and refund what was paid.

    Raises `MoveRefused` unless it is waiting, and `ProviderError` if paying cannot be stopped.
    """

    def check(order: Order) -> None:
        if by_buyer and not buyer_may_cancel(order):
            raise MoveRefused(Order, order.ids, order, "is paid, so only the shop can cancel it")

    if order.allows(CANCEL) and order.payment == DUE:
        order.way_to_pay.settle(order)
    return close(order, CANCEL, check, by=by)


def buyer_may_cancel(order: Order) -> bool:
    """Not once staff would have to send money back by hand."""
    return order.allows(CANCEL) and all(payment.id for payment in order.payments)


def close(
    order: Order,
    move: Move,
    check: Callable[[Order], None] | None = None,
    *,
    by: str,
    **values: Any,
) -> Order:
    def step(order: Order) -> Order:
        if is_unfinished(order):
            order = finish(order)
            if order.status == move.to:
                return order
        require(order, move)
        if check:
            check(order)
        closed = {"closed_at": timezone.now(), "closed_by": by, **values}
        return _settle(
            order, order.lines, lambda n: record(order, move, by=by, settled=n, **closed)
        )

    return finish(change(order, step))


def waiting_units(order: Order) -> dict[str, int]:
    """What the stock counts as waiting for this order, by product."""
    lines = order.lines if order.status in WAITING else _unsettled_lines(order)
    return {line.product_id: line.quantity for line in lines if line.counted}


def is_unfinished(order: Order) -> bool:
    return bool(_unsettled_lines(order))


def finish(order: Order) -> Order:
    def step(order: Order) -> Order:
        if not (lines := _unsettled_lines(order)):
            return order
        return _settle(order, lines, lambda n: orders.update(order, settled=order.settled + n))

    while is_unfinished(order):
        order = change(order, step)
    return order


def stocked_products(lines: Iterable[Line]) -> dict[str, Product]:
    """Those that the lines took units from."""
    # The shop never deletes a sold product, but another program may have.
    found = products.get_many(line.product_id for line in lines if line.counted)
    return {id: product for id, product in found.items() if not product.deleting}


def _settle(order: Order, lines: tuple[Line, ...], write_order: Callable[[int], Order]) -> Order:
    """One transaction for as many of the lines as fit. `write_order` is told how many."""
    stocked = stocked_products(lines)
    try:
        with transaction(wait=not any(product.drop for product in stocked.values())) as writes:
            closed = write_order(len(lines))
            for line in lines:
                if line.product_id in stocked:
                    _stage_stock(writes, closed, stocked[line.product_id], line.quantity)
    except TooLarge:
        if len(lines) < 2:
            raise
        return _settle(order, lines[: len(lines) // 2], write_order)
    return closed


def _stage_stock(writes: Transaction, order: Order, product: Product, units: int) -> None:
    match _STOCK_FOR[order.status]:
        case Stock.SEND:
            sales.ship(writes, product, units)
        case Stock.PUT_BACK:
            sales.put_back(writes, product, units, order.taken_at)
            if product.drop and product.drop.id in order.drops:
                limits.return_allowance(writes, product.drop, order.parent_id, units)


def _unsettled_lines(order: Order) -> tuple[Line, ...]:
    """The lines of a closed order that the stock has yet to follow."""
    return order.lines[order.settled :] if order.settled else ()
