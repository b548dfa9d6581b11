"""An order as a page shows it, before it is placed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ulid import ULID

from catalog.models import Product, Shop
from orders.bills import Bill, Line, bill_for, option_named
from orders.models.fields import pack, unpack
from orders.wants import Seen, Want

# Whose order it will be: that of whoever is signed in, a guest's, or one that staff take by phone.
OWN, GUEST, PHONE = "own", "guest", "phone"


def new_order_id() -> str:
    return str(ULID())


@dataclass(frozen=True)
class Offer:
    """The form carries it, signed. Its order ID makes sending the form twice harmless."""

    # Whom it was shown to, so that two buyers never hold one order ID. "" is a stranger.
    buyer_id: str
    wants: list[Want]
    # What the cart held when it was shown; None for one product, ordered from its page.
    held: dict[str, int] | None = None
    # The cart's last order when it was shown, by which a checkout in another tab is noticed.
    after: str = ""
    # The figures on screen. A product's page shows none but the price.
    bill: Bill | None = None
    # The products of which the bill has fewer than are wanted, and how many it has.
    short: dict[str, int] = field(default_factory=dict)
    kind: str = OWN
    # What is chosen so far: the delivery option, the way to pay, and a phone order's customer.
    option: str = ""
    way: str = ""
    customer: str = ""
    order_id: str = field(default_factory=new_order_id)

    @property
    def from_cart(self) -> bool:
        return self.held is not None

    @property
    def quantities(self) -> dict[str, int]:
        return {want.product_id: want.quantity for want in self.wants}

    def is_open_to_guests(self, shop: Shop) -> bool:
        """A limit for each buyer would mean nothing if a new address made a new buyer."""
        drops = (want.seen.drop for want in self.wants if want.seen)
        return shop.allow_guests and not any(drop and drop.limit for drop in drops)

    def lines(self, shop: Shop | None = None) -> list[Line]:
        """One for each want, with the units that the bill has. Tax rates need the `shop`."""
        rate = shop.tax_rate if shop else None
        return [
            want.seen.line(want.product_id, self.short.get(want.product_id, want.quantity), rate)
            for want in self.wants
            if want.seen
        ]

    def priced(self, shop: Shop) -> Self:
        option = option_named(shop, self.option)
        bill = bill_for([line for line in self.lines(shop) if line.quantity], shop, option)
        return replace(self, bill=bill, option=option.name if option else "")

    def with_quantities(self, quantities: Mapping[str, int]) -> Self:
        """As the buyer changed it. A quantity of 0 leaves the line out."""
        changed = (
            replace(w, quantity=quantities.get(w.product_id, w.quantity)) for w in self.wants
        )
        held = None if self.held is None else self.held | dict(quantities)
        return replace(self, wants=[want for want in changed if want.quantity], held=held)

    def packed(self) -> dict[str, Any]:
        wants = [[w.product_id, w.quantity, w.seen.packed()] for w in self.wants if w.seen]
        return vars(self) | {"wants": wants, "bill": self.bill and pack(self.bill)}

    @classmethod
    def unpacked(cls, packed: dict[str, Any]) -> Self:
        wants = [Want(id, units, Seen.unpacked(seen)) for id, units, seen in packed["wants"]]
        bill = packed["bill"] and unpack(Bill, packed["bill"])
        return replace(cls(**packed), wants=wants, bill=bill)


def as_they_are(quantities: Mapping[str, int], current: Mapping[str, Product]) -> list[Want]:
    return [Want(id, units, Seen.of(current[id])) for id, units in quantities.items()]
