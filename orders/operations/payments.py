"""Money that arrives, and money that does not arrive in time.

Each of these can be called late, twice and in any order.
"""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils import timezone

from catalog.models import Product, User
from orders.conflicts import MoveRefused, OrderConflict
from orders.models import Line, Order, Payment
from orders.operations.events import change, record
from orders.operations.moves import close, finish
from orders.operations.sale import BUYER_IS_ACTIVE, Sale
from orders.states import DUE, EXPIRE, PAY, REVIVE
from orders.wants import Want
from orders.ways import ProviderError
from tablestock import Invalid, Refused, TooLarge, Transaction

# How long overdue units wait for a provider that does not answer.
PATIENCE = timedelta(hours=1)


def can_mark_paid(order: Order) -> bool:
    """A cancelled order too, since a transfer can arrive late."""
    return order.payment == DUE or bool(order.way and order.allows(REVIVE))


def mark_paid(order: Order, *, by: str) -> Order:
    """For money that staff have seen arrive. Raises `MoveRefused` if none is expected."""

    def step(order: Order) -> Order:
        if not can_mark_paid(order):
            raise MoveRefused(Order, order.ids, order, "has no payment due")
        return _receive(order, Payment("", timezone.now(), order.due or order.total), by)

    if can_mark_paid(order):
        order.way_to_pay.settle(order)
    return change(order, step)


def record_payment(order: Order, payment_id: str, amount: Decimal) -> Order:
    """For the order's whole total, as a provider has confirmed it. Once for each `payment_id`.

    A cancelled order takes its units again if they are all there. Money that the order has no
    claim to, such as a second payment, is refunded by a task.
    """
    if not payment_id or amount != order.total:
        raise Invalid(f"A payment needs an ID, and the order {order} comes to {order.total}.")

    def step(order: Order) -> Order:
        if any(payment.id == payment_id for payment in order.payments):
            return order
        return _receive(order, Payment(payment_id, timezone.now(), amount), "")

    return change(order, step)


def _receive(order: Order, payment: Payment, by: str) -> Order:
    if order.allows(REVIVE):
        order = finish(order)
        if revived := _revive(order, payment, by):
            return revived
    return record(order, PAY, by=by, amount=payment.amount, payments=(*order.payments, payment))


def _revive(order: Order, payment: Payment, by: str) -> Order | None:
    """At the prices that were paid. `None` if its units are not all to be had."""

    def stage_order(writes: Transaction, now: tuple[Line, ...], drops: tuple[str, ...]) -> Order:
        writes.require(User, order.parent_id, only_if=BUYER_IS_ACTIVE)
        pairs = zip(order.lines, now, strict=True)
        lines = tuple(line._replace(counted=new.counted) for line, new in pairs)
        reopened: dict[str, Any] = {
            "closed_at": None,
            "closed_by": "",
            "settled": 0,
            "lines": lines,
            "drops": drops,
        }
        return record(order, REVIVE, by=by, amount=payment.amount, payments=(payment,), **reopened)

    wants = [Want(id, units) for id, units in order.quantities.items()]
    try:
        return Sale(Product, order.parent_id, wants, stage_order).make()
    except (OrderConflict, TooLarge):
        return None
    except Refused as error:
        if any(failure.entity_type is User for failure in error.failures):
            return None
        raise


def expire_order(order: Order) -> None:
    """For when its time to pay is over. Raises `ProviderError` until it is known if it was paid."""
    if order.payments or order.due_at is None:
        return
    try:
        order.way_to_pay.settle(order)
    except ProviderError:
        # Releasing the units is safe, since money that is found later is dealt with as late.
        if timezone.now() > order.due_at + PATIENCE:
            _release(order)
        raise
    _release(order)


def _release(order: Order) -> None:
    with suppress(MoveRefused):
        close(order, EXPIRE, by="")
