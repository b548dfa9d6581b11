"""Placing an order."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac
from ulid import ULID

from catalog.models import DeliveryOption, Product, Shop, User
from catalog.shop import read_shop, shop_settings
from catalog.stock.news import Overtaken
from orders.bills import Bill, bill_for, option_named
from orders.conflicts import (
    AccountNeeded,
    AlreadyOrdered,
    BillChanged,
    OrderConflict,
    TooManyUnpaid,
)
from orders.models import Delivery, Line, Order, OrderReference, orders, references
from orders.models.claims import OrderIds, UnpaidOrders, unpaid_orders
from orders.operations.sale import BUYER_IS_ACTIVE, Sale
from orders.states import DUE, PLACE
from orders.wants import Want, merged
from orders.ways import Way, ways_offered
from tablestock import AlreadyExists, Invalid, Refused, TooLarge, Transaction, retrying

STRICT, RESOLVE = POLICIES = ("strict", "resolve")

UNPAID_FOR_BUYER = 3
# A school or a phone network shares one address among many people.
UNPAID_AT_ADDRESS = 6
_UNPAID_KEPT_SECONDS = 90 * 24 * 3600


@dataclass(frozen=True)
class Choices:
    """What comes with an order from a page or the API. A blank choice is the shop's first."""

    # The names of a delivery option and of a way to pay.
    option: str = ""
    way: str = ""
    # The buyer's network address.
    address: str = ""
    # The member of staff who takes it by phone, and whom no limit on unpaid orders binds.
    clerk: str = ""
    # The buyer has no account.
    guest: bool = False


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
    choices: Choices | None = None,
    total: Bill | Decimal | None = None,
) -> Placed:
    """Write the order and lower each product's stock, or do nothing.

    A form passes the `order_id` it carries and a file its `reference`; either places one order
    however often it is sent. Without `choices` it has no delivery charge and asks for no payment.
    With `total`, it comes to just that or is refused.

    Raises `OrderConflict`, `AlreadyOrdered`, `TooManyUnpaid`, `TooLarge`, `Invalid`, or `Refused`
    for a buyer who is gone or archived.
    """
    wanted, id, shop = merged(wants), order_id or str(ULID()), selling_terms()

    def sell() -> Placed:
        option, way = _chosen(shop, choices, delivery) if choices else (None, None)
        unpaid = _unpaid_lists(user_id, choices) if choices and way else []

        def stage_order(
            writes: Transaction, lines: tuple[Line, ...], drops: tuple[str, ...]
        ) -> Order:
            if drops and choices and choices.guest:
                raise AccountNeeded("A product with a limit for each buyer needs an account.")
            bill = bill_for(lines, shop, option)
            if total not in (None, bill, bill.total):
                raise BillChanged(bill)
            order = Order(
                id=id,
                parent_id=user_id,
                status=PLACE.to,
                placed_at=timezone.now(),
                lines=lines,
                stored_bill=bill,
                reference=reference,
                delivery=delivery,
                drops=drops,
                **_taken(choices or Choices()),
                **_payment_asked(way, bill, shop),
            )
            stored = writes.create(order)
            if reference:
                writes.create(OrderReference(id=reference, parent_id=user_id, order_id=id))
            writes.require(User, user_id, only_if=BUYER_IS_ACTIVE)
            for each in unpaid if bill.total else ():
                each.stage(writes, stored)
            return stored

        sale = Sale(Product, user_id, wanted, stage_order, policy == STRICT, shop.tax_rate)
        return Placed(sale.make(), notes=sale.notes)

    def attempt() -> Placed:
        try:
            return sell()
        except (OrderConflict, Invalid, Refused) as error:
            # The stock may be gone, or the limit reached, because of this very order.
            if earlier := _earlier_order(user_id, id, reference):
                return _repeat(earlier, wanted)
            raise _explained(error) from error

    return retrying(attempt, "the order", on=Overtaken)


def selling_terms() -> Shop:
    """The settings as they are now. A shop that charges and asks for nothing is spared the call."""
    shop = shop_settings()
    return read_shop() if shop.tax_rate or shop.delivery_options or ways_offered(shop) else shop


def asks_for_details(shop: Shop) -> bool:
    return shop.ask_for_delivery or bool(shop.delivery_options)


def _chosen(
    shop: Shop, choices: Choices, delivery: Delivery | None
) -> tuple[DeliveryOption | None, Way | None]:
    option = option_named(shop, choices.option)
    if choices.option and not (option and option.name == choices.option):
        raise Invalid.of({"option": f"The delivery option “{choices.option}” is not offered."})
    if asks_for_details(shop) and not delivery:
        raise Invalid.of({"delivery": "The shop needs delivery details."})
    if option and not (option.collection or (delivery and delivery.address)):
        raise Invalid.of({"delivery": f"“{option.name}” needs an address."})
    ways = [way for way in ways_offered(shop) if choices.way in ("", way.name)]
    if choices.way and not ways:
        raise Invalid.of({"way": "That way to pay is not offered."})
    return option, next(iter(ways), None)


def _taken(choices: Choices) -> dict[str, Any]:
    clerk = {"placed_by": choices.clerk} if choices.clerk else {}
    return clerk | ({"secret": secrets.token_urlsafe(24)} if choices.guest else {})


def _payment_asked(way: Way | None, bill: Bill, shop: Shop) -> dict[str, Any]:
    if not (way and bill.total):
        return {}
    way.check(bill)
    time_to_pay = way.time_to_pay(shop)
    return {"way": way.name, "payment": DUE, "due_at": time_to_pay and timezone.now() + time_to_pay}


class _UnpaidList:
    """Read before the order's transaction and written in it, so that a burst cannot pass `most`."""

    def __init__(self, holder: tuple[str, str], most: int, refusal: str) -> None:
        self._id = salted_hmac("unpaid", repr(holder), algorithm="sha256").hexdigest()
        self._most, self._refusal = most, refusal
        self._row = unpaid_orders.get_or_none(self._id)
        self._held = self._row.held if self._row else ()
        if len(self._held) >= most:
            listed = (orders.get_or_none(*ids) for ids in self._held)
            self._held = tuple(OrderIds(*it.ids) for it in listed if it and it.is_unpaid)

    def stage(self, writes: Transaction, order: Order) -> None:
        if len(self._held) >= self._most:
            raise TooManyUnpaid(self._refusal.format(self._most))
        held = (*self._held, OrderIds(*order.ids))
        expires_at = int(time.time()) + _UNPAID_KEPT_SECONDS
        if self._row:
            writes.update(self._row, held=held, expires_at=expires_at)
        else:
            writes.create(UnpaidOrders(id=self._id, held=held, expires_at=expires_at))


def _unpaid_lists(user_id: str, choices: Choices) -> list[_UnpaidList]:
    if choices.clerk:
        return []
    refusal = (
        "You already have {} orders that are not paid. "
        "You can order again once one of them is paid, shipped or cancelled."
    )
    lists = [_UnpaidList(("buyer", user_id), UNPAID_FOR_BUYER, refusal)]
    if choices.address:
        refusal = "{} orders from your network are not paid yet. Try later, or ask the shop."
        lists.append(_UnpaidList(("address", choices.address), UNPAID_AT_ADDRESS, refusal))
    return lists


def _explained(error: Exception) -> Exception:
    """For an error that no earlier order explains."""
    if isinstance(error, TooLarge):
        return TooLarge(
            "This order is too large to place at once. "
            "Split it: order about half of it now, and the rest afterwards."
        )
    if not isinstance(error, Refused):
        return error
    for failure in error.failures:
        if failure.entity_type is User:
            archived = Refused(User, failure.ids, failure.current, "is archived and cannot order")
            return archived if failure.current else failure
    # What exists already is the order's random number.
    lost = isinstance(error, AlreadyExists) or error.entity_type is UnpaidOrders
    return Overtaken() if lost else error


def _earlier_order(user_id: str, order_id: str, reference: str) -> Order | None:
    if reference and (claim := references.get_or_none(user_id, reference)):
        return orders.get(user_id, claim.order_id)
    return orders.get_or_none(user_id, order_id)


def _repeat(earlier: Order, wants: list[Want]) -> Placed:
    if earlier.quantities != {want.product_id: want.quantity for want in wants}:
        raise AlreadyOrdered(earlier)
    return Placed(earlier, repeated=True)
