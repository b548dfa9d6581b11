"""Changes to an order that leave its figures alone: its address, notes, tracking and erasure."""

from typing import Any

from django.dispatch import receiver

from accounts.signals import erasing
from catalog.models import User
from orders.conflicts import MoveRefused
from orders.models import Delivery, Order, orders
from orders.operations.events import change, record, require, require_room
from orders.states import CORRECT, NOTE, TRACK
from tablestock import Invalid, Refused, transaction

MAX_NOTE = 500


def correct_delivery(order: Order, delivery: Delivery, *, by: str, seen: Delivery | None) -> Order:
    """Raises `MoveRefused` if the details are no longer those that were `seen`."""

    def step(order: Order) -> Order:
        require(order, CORRECT)
        if order.delivery == delivery:
            return order
        if order.delivery != seen:
            raise MoveRefused(Order, order.ids, order, "has had its details changed meanwhile")
        require_room(order)
        with transaction() as writes:
            # Nothing could erase these details again.
            writes.require(User, order.parent_id, only_if=~(User.erased == True))  # noqa: E712
            return record(order, CORRECT, by=by, delivery=delivery)

    try:
        return change(order, step)
    except Refused as error:
        if error.entity_type is User:
            raise Invalid("This customer is erased, so their orders take no details.") from error
        raise


def add_note(order: Order, text: str, *, by: str) -> Order:
    """Only staff see it. The same note twice in a row is kept once."""
    if not 0 < len(text.strip()) <= MAX_NOTE:
        raise Invalid(f"A note has 1 to {MAX_NOTE} characters.")

    def step(order: Order) -> Order:
        if any((it.move, it.by, it.text) == (NOTE, by, text) for it in order.events[-1:]):
            return order
        require_room(order)
        return record(order, NOTE, by=by, text=text)

    return change(order, step)


def set_tracking(order: Order, tracking: str, *, by: str) -> Order:
    def step(order: Order) -> Order:
        require(order, TRACK)
        if order.tracking == tracking:
            return order
        require_room(order)
        return record(order, TRACK, by=by, text=tracking, tracking=tracking)

    return change(order, step)


@receiver(erasing)
def forget_buyer(user_id: str, username: str, **_: Any) -> None:
    """Notes and tracking numbers go too, since either can lead to the person."""

    def unnamed(by: str) -> str:
        return "" if by == username else by

    def step(order: Order) -> Order:
        erased: dict[str, Any] = {
            "delivery": None,
            "tracking": "",
            "secret": "",
            "placed_by": unnamed(order.placed_by),
            "closed_by": unnamed(order.closed_by),
            "events": tuple(it._replace(by=unnamed(it.by), text="") for it in order.events),
        }
        changes = {name: value for name, value in erased.items() if getattr(order, name) != value}
        return orders.update(order, **changes) if changes else order

    for order in orders.of(user_id):
        change(order, step)
