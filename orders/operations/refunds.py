"""Money that goes back through a provider. Each of these can be called late, twice and at once.

A refund only moves forward: from owed to done, and from either to failed. So old news undoes
nothing.
"""

from collections.abc import Collection
from decimal import Decimal

from django.utils import timezone

from orders.models import Order, Refund
from orders.operations.events import change, record
from orders.states import REFUND, REFUND_FAILS
from orders.ways import ProviderError


def send_refunds(order: Order) -> None:
    """Raises `ProviderError` if any is still to be sent. That one holds up no other."""
    problem = None
    for refund in order.refunds:
        if refund.is_to_send:
            try:
                order.way_to_pay.refund(order, refund)
            except ProviderError as error:
                problem = error
            else:
                order = record_refund(order, refund.id)
    if problem:
        raise problem


def record_refund(order: Order, refund_id: str, amount: Decimal | None = None) -> Order:
    """It has gone back. `amount` is the provider's word for how much."""

    def step(order: Order) -> Order:
        refund = _named(order, refund_id)
        if refund.failed or (refund.done_at and amount in (None, refund.amount)):
            return order
        done = refund._replace(amount=amount or refund.amount, done_at=timezone.now())
        return record(order, REFUND, by="", amount=done.amount, refunds=_with(order, done))

    return change(order, step)


def record_outside_refund(
    order: Order, id: str, payment_id: str, amount: Decimal, *, under_way: Collection[str]
) -> Order:
    """For one made on the provider's own pages. It stands in for refunds that are still owed.

    `under_way` names those that the provider is sending already, which it cannot replace.
    """

    def step(order: Order) -> Order:
        if any(refund.id == id for refund in order.refunds):
            return order
        now, left, refunds = timezone.now(), amount, []
        for it in order.refunds:
            if it.payment_id != payment_id or it.done_at or it.id in under_way:
                refunds.append(it)
                continue
            owed, left = max(it.amount - left, Decimal(0)), max(left - it.amount, Decimal(0))
            refunds.append(it._replace(amount=owed, done_at=None if owed else now))
        refunds.append(Refund(id, payment_id, amount, now, done_at=now, outside=True))
        return record(order, REFUND, by="", amount=amount, refunds=tuple(refunds))

    return change(order, step)


def record_failed_refund(order: Order, refund_id: str) -> Order:
    """It is owed again, even if it was done: a bank can send it back weeks later."""

    def step(order: Order) -> Order:
        refund = _named(order, refund_id)
        if refund.failed or not refund.amount:
            return order
        refunds = _with(order, refund._replace(done_at=None, failed=True))
        return record(order, REFUND_FAILS, by="", amount=refund.amount, refunds=refunds)

    return change(order, step)


def mark_paid_back(order: Order, *, by: str) -> Order:
    """Staff have paid back in another way what the provider could not."""

    def step(order: Order) -> Order:
        if not order.refund_failed:
            return order
        now = timezone.now()
        paid = (it._replace(done_at=it.done_at or now) for it in order.refunds if it.failed)
        return record(order, REFUND, by=by, amount=order.refund_failed, refunds=_with(order, *paid))

    return change(order, step)


def _named(order: Order, refund_id: str) -> Refund:
    return next(refund for refund in order.refunds if refund.id == refund_id)


def _with(order: Order, *changed: Refund) -> tuple[Refund, ...]:
    return tuple({refund.id: refund for refund in (*order.refunds, *changed)}.values())
