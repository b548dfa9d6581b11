"""Placing an order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from catalog.models import Product, User
from orders.conflicts import AlreadyOrdered, OrderConflict
from orders.models import PLACED, Delivery, Line, Order, OrderReference, orders, references
from orders.notices import stage_notice
from orders.operations.sale import Sale
from orders.wants import Want, merged
from tablestock import AlreadyExists, Refused, TooLarge, Transaction, retrying

STRICT, RESOLVE = POLICIES = ("strict", "resolve")

_BUYER_IS_ACTIVE = User.archived == False  # noqa: E712


@dataclass(frozen=True)
class Placed:
    order: Order
    # The same form or reference had placed it before, so nothing was taken this time.
    repeated: bool = False
    # What had changed, harmlessly, since the buyer looked.
    notes: list[str] = field(default_factory=list)


def place_order(
    user_id: str,
    wants: Iterable[Want],
    *,
    policy: str = RESOLVE,
    order_id: str = "",
    reference: str = "",
    delivery: Delivery | None = None,
) -> Placed:
    """Write the order and lower each product's stock, or do nothing.

    A form passes the `order_id` it carries and a file its `reference`; either places one order
    however often it is sent. Raises `OrderConflict`, `AlreadyOrdered`, `TooLarge`, `Invalid`, or
    `Refused` for a buyer who is gone or archived.
    """
    wanted, id = merged(wants), order_id or str(ULID())

    def stage_order(writes: Transaction, lines: tuple[Line, ...], drops: tuple[str, ...]) -> Order:
        order = _order(user_id, id, lines, reference=reference, delivery=delivery, drops=drops)
        stored = writes.create(order)
        if reference:
            writes.create(OrderReference(id=reference, parent_id=user_id, order_id=id))
        writes.require(User, user_id, only_if=_BUYER_IS_ACTIVE)
        stage_notice(writes, stored, PLACED)
        return stored

    def attempt() -> Placed:
        sale = Sale(Product, user_id, wanted, stage_order, strict=policy == STRICT)
        try:
            return Placed(sale.make(), notes=sale.notes)
        except (OrderConflict, AlreadyExists, TooLarge) as error:
            # The stock may be gone because this very order took it.
            if earlier := _earlier_order(user_id, id, reference):
                return _repeat(earlier, wanted)
            if isinstance(error, TooLarge):
                raise TooLarge(
                    "This order is too large to place at once. "
                    "Split it: order about half of it now, and the rest afterwards."
                ) from error
            raise
        except Refused as error:
            if isinstance(error.current, User):
                reason = "is archived and cannot order"
                raise Refused(User, error.ids, error.current, reason) from error
            raise

    # If no earlier order explains it, what exists already is the order's random number.
    return retrying(attempt, "the order's number", on=AlreadyExists)


def _order(user_id: str, id: str, lines: tuple[Line, ...], **values: Any) -> Order:
    now = datetime.now(UTC)
    return Order(id=id, parent_id=user_id, lines=lines, status=PLACED, placed_at=now, **values)


def _earlier_order(user_id: str, order_id: str, reference: str) -> Order | None:
    if reference and (claim := references.get_or_none(user_id, reference)):
        return orders.get(user_id, claim.order_id)
    return orders.get_or_none(user_id, order_id)


def _repeat(earlier: Order, wants: list[Want]) -> Placed:
    if earlier.quantities != {want.product_id: want.quantity for want in wants}:
        raise AlreadyOrdered(earlier)
    return Placed(earlier, repeated=True)
