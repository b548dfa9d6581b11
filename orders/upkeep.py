"""Changes to stored orders that leave their figures alone: numbering them, and erasing a buyer."""

from contextlib import suppress
from typing import Any

from django.dispatch import receiver

from accounts.signals import erasing
from orders.models import STATUSES, Order, orders
from orders.numbers import new_number
from tablestock import AlreadyExists, Conflict, Upgrade, retrying, scan, transaction, upgrade_step


@upgrade_step("order numbers")
def number_orders(run: Upgrade) -> None:
    for order in scan(Order):
        # A row with no status of ours is another program's.
        if order.status in STATUSES and not order.number:
            run.differs(f"The order {order.id} has no number.")
            if not run.check:
                _give_number(order)


def _give_number(order: Order) -> None:
    def attempt() -> None:
        # On a conflict, another upgrade has just numbered it.
        with suppress(Conflict):
            orders.merge(order, number=new_number())

    retrying(attempt, f"the order {order.id}", on=AlreadyExists)


@receiver(erasing)
def forget_buyer(user_id: str, username: str, **_: Any) -> None:
    for order in orders.of(user_id):
        erased: dict[str, Any] = {"delivery": None} if order.delivery else {}
        if username and order.closed_by == username:
            erased["closed_by"] = ""
        if erased:
            with transaction() as writes:
                writes.adjust(order, **erased)
