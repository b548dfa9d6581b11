"""Recording a move on an order. Every change to a placed order is written here."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from catalog.stock import sales
from catalog.stock.news import Overtaken
from orders.bills import ZERO
from orders.conflicts import MoveRefused
from orders.models import Event, Order, Refund, orders
from orders.states import REFUND, Move
from tablestock import Busy, Invalid, Refused, retrying

# The history is on the order's row, and must leave room for shipping, cancelling and refunding.
MAX_EVENTS = 100
_MONEY = ("status", "lines", "stored_bill", "way", "payments", "refunds", "returns")


def change(order: Order, step: Callable[[Order], Order]) -> Order:
    """Run `step`, and again on the newer order whenever someone else has written it meanwhile."""

    def attempt() -> Order:
        nonlocal order
        try:
            return step(order)
        except MoveRefused as error:
            latest = orders.get(*order.ids)
            if latest.stamp == order.stamp:
                raise
            order = latest
            raise Overtaken from error
        except Refused as error:
            if newer := [it.current for it in error.failures if isinstance(it.current, Order)]:
                order = newer[0]
            elif not sales.is_about_stock(error):
                raise
            raise Overtaken from error

    return retrying(attempt, f"the order {order}", on=(Overtaken, Busy))


def require(order: Order, move: Move) -> None:
    if not order.allows(move):
        raise MoveRefused.of(order, move)


def require_room(order: Order) -> None:
    if len(order.events) >= MAX_EVENTS:
        raise Invalid(f"The order’s history is full, at {MAX_EVENTS} entries. Nothing was changed.")


def record(
    order: Order,
    move: Move,
    *,
    by: str,
    text: str = "",
    amount: Decimal = ZERO,
    at: datetime | None = None,
    **values: Any,
) -> Order:
    """Write the move and its `values`, unless the order has changed. It joins an open transaction.

    Whatever the order then holds beyond its claim is refunded by the same write. So no path keeps
    too much, and since the order's version guards the write, none refunds twice.
    """
    require(order, move)
    events = [*order.events, Event(at or timezone.now(), move.name, by, text, amount)]
    if move.to:
        values["status"] = move.to
    if refund := _refund_of_excess(_as_if(order, values)):
        values["refunds"] = (*order.refunds, refund)
        if refund.done_at:
            events.append(Event(refund.done_at, REFUND.name, by, amount=refund.amount))
    if (payment := _as_if(order, values).payment_state()) != order.payment:
        values["payment"] = payment
    return orders.update(order, events=tuple(events), **values)


def _as_if(order: Order, values: dict[str, Any]) -> Order:
    money = {name: values.get(name, getattr(order, name)) for name in _MONEY}
    return Order(parent_id=order.parent_id, id=order.id, **money)


def _refund_of_excess(order: Order) -> Refund | None:
    """The order has a claim on its first payment only. No move leaves an excess on two."""
    for number, payment in enumerate(order.payments):
        back = sum(refund.amount for refund in order.refunds if refund.payment_id == payment.id)
        if (excess := payment.amount - back - (ZERO if number else order.kept.total)) > 0:
            id, now = f"{order.id}-{len(order.refunds) + 1}", timezone.now()
            # Staff send back by hand what they took by hand, and the page tells them to.
            return Refund(id, payment.id, excess, now, done_at=None if payment.id else now)
    return None
