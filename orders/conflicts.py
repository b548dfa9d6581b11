"""Why an order cannot be placed or moved as was asked, in words for whoever asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, cast

from django.utils.formats import date_format
from django.utils.timezone import localtime

from catalog import stock
from catalog.models.stocked import Stocked
from catalog.money import money, rounded
from orders.bills import Bill
from orders.models import Order
from orders.states import Move
from orders.wants import Seen, Want
from tablestock import Conflict, Invalid, TableError


@dataclass(frozen=True)
class Fault:
    want: Want
    message: str
    sold_out: bool = False
    # How many this buyer can have now.
    available: int = 0


class OrderConflict(TableError):
    """Nothing was ordered. `products` holds those of the order that exist, as they are now."""

    def __init__(self, faults: list[Fault], products: Mapping[str, Any]) -> None:
        super().__init__(" ".join(fault.message for fault in faults))
        self.faults = faults
        self.products = products


class BillChanged(OrderConflict):
    """No line is at fault, but the order would come to `bill`, which is not what was agreed."""

    def __init__(self, bill: Bill) -> None:
        super().__init__([], {})
        self.args = (f"The charges have changed. The order now comes to {money(bill.total)}.",)
        self.bill = bill


class TooManyUnpaid(Invalid):
    """The buyer, or their network address, holds as many unpaid orders as one may."""


class AccountNeeded(Invalid):
    """A guest asked for what only someone with an account can have."""


class MoveRefused(Conflict):
    """The order is in no state for what was asked."""

    @classmethod
    def of(cls, order: Order, move: Move) -> "MoveRefused":
        state = order.payment if order.status in move.starts else order.status
        return cls(Order, order.ids, order, f"is {state or 'not due'}, so it cannot be {move.name}")

    @property
    def order(self) -> Order:
        """As it is now."""
        return cast(Order, self.current)

    def __str__(self) -> str:
        return f"The order {self.order} {self.reason}."


class AwaitsPayment(MoveRefused):
    reason = "is not paid yet"


class AlreadyOrdered(TableError):
    """This form or reference has already placed an order with other lines."""

    def __init__(self, order: Order) -> None:
        super().__init__(f"It was already placed with other lines, as order {order.id}.")
        self.order = order


def find_faults(
    wants: list[Want], current: Mapping[str, Stocked], *, strict: bool, buyer_id: str = ""
) -> list[Fault]:
    found = (_fault(want, current.get(want.product_id), strict, buyer_id) for want in wants)
    return [fault for fault in found if fault]


def _fault(want: Want, product: Stocked | None, strict: bool, buyer_id: str) -> Fault | None:
    seen = want.seen
    if product is None or product.deleting:
        known = f"{seen.name} is no longer" if seen else f"“{want.product_id}” is not"
        return Fault(want, f"{known} in the catalogue.")
    name, drop = product.line_name, product.drop
    if product.archived:
        return Fault(want, f"{name} was archived and is no longer on sale.")
    if not product.on_sale:
        return Fault(want, f"{name} has no price, so it is not on sale.")
    if drop and not drop.is_open:
        opens = date_format(localtime(drop.opens_at), "j M Y, H:i e")
        return Fault(want, f"{name} is not on sale yet. It opens on {opens}.")
    if not product.available:
        return Fault(want, f"{name} is sold out.", sold_out=True)
    problems, most = [], product.available
    if seen and not product.same_life(seen.stamp):
        problems.append(f"{seen.name} was replaced by a new product, {name}.")
    if seen and seen.price != product.price:
        old, new = money(seen.price), money(product.price)
        problems.append(f"The price of {name} changed from {old} to {new}.")
    if want.price not in (None, price := rounded(cast(Decimal, product.price))):
        problems.append(f"The price of {name} is {money(price)}, not {money(want.price)}.")
    if seen and seen.tax_rate != product.tax_rate:
        problems.append(f"The tax rate of {name} changed.")
    if drop and (allowed := stock.allowance(product, buyer_id)) is not None and allowed < most:
        most = allowed
        if want.quantity > most:
            problems.append(_over_the_limit(name, drop.limit, allowed))
    elif want.quantity > most:
        problems.append(f"{name}: only {most} left, and you asked for {want.quantity}.")
    if not problems and strict and (moved := what_moved(seen, product)):
        problems.append(moved)
    return Fault(want, " ".join(problems), available=most) if problems else None


def _over_the_limit(name: str, limit: int, allowed: int) -> str:
    rule = f"{name} is limited to {limit} for each buyer"
    if allowed == limit:
        return f"{rule}."
    return (
        f"{rule}, and you may take {allowed} more." if allowed else f"{rule}, and you have yours."
    )


def what_moved(seen: Seen | None, product: Stocked) -> str:
    """What changed since the buyer looked, if anything. A drop is expected to move."""
    if seen is None or seen.stamp == product.stamp or product.drop or not product.counted:
        return ""
    name, units = product.line_name, product.levels.available
    if seen.quantity != units:
        return f"The stock of {name} moved from {seen.quantity} to {units} meanwhile."
    if seen.name != name:
        return f"{seen.name} was renamed to {name} meanwhile."
    return f"{name} was updated meanwhile; its price and stock are as you saw them."
