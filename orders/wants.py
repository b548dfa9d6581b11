"""What a buyer asks for, and what they saw when they asked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from catalog.models import Product
from catalog.models.lane import Drop
from catalog.models.stocked import Stocked
from catalog.stock.sales import books_are_open
from tablestock import Invalid

# A transaction has room for 100 rows, and an order needs a few besides its products.
MAX_LINES = 90
MAX_QUANTITY = 1_000_000


@dataclass(frozen=True)
class Seen:
    """A product as a page showed it. A signed form carries this."""

    stamp: str
    name: str
    price: Decimal | None
    # What was available.
    quantity: int
    drop: Drop | None = None
    # Whether this is all that a sale needs to know of the product.
    complete: bool = False

    @classmethod
    def of(cls, product: Stocked) -> "Seen":
        name, units = shown_name(product), product.levels.available
        complete = product.on_sale and books_are_open(product)
        return cls(product.stamp, name, product.price, units, product.drop, complete)

    @classmethod
    def gone(cls, product_id: str) -> "Seen":
        return cls("", product_id, None, 0)

    def packed(self) -> list[Any]:
        price = "" if self.price is None else str(self.price)
        drop = self.drop.packed() if self.drop else None
        return [self.stamp, self.name, price, self.quantity, drop, self.complete]

    @classmethod
    def unpacked(cls, packed: list[Any]) -> "Seen":
        stamp, name, price, units, drop, complete = packed
        drop = Drop.unpacked(drop) if drop else None
        return cls(stamp, name, Decimal(price) if price else None, units, drop, complete)


@dataclass(frozen=True)
class Want:
    product_id: str
    quantity: int
    # None takes the product at whatever it costs now, as a file's orders do.
    seen: Seen | None = None


def shown_name(product: Stocked) -> str:
    # Another program's names can be long enough to push an order past the item limit.
    return str(product)[: Product.name.max_length]


def merged(wants: Iterable[Want]) -> list[Want]:
    """One want for each product, or `Invalid` if they cannot make an order."""
    by_product: dict[str, Want] = {}
    for want in wants:
        _check_quantity(want)
        if first := by_product.get(want.product_id):
            want = replace(first, quantity=first.quantity + want.quantity)
            _check_quantity(want)
        by_product[want.product_id] = want
    if not 1 <= len(by_product) <= MAX_LINES:
        raise Invalid(f"An order takes 1 to {MAX_LINES} different products, not {len(by_product)}.")
    return list(by_product.values())


def _check_quantity(want: Want) -> None:
    # A negative quantity would pass the stock condition and add stock.
    if type(want.quantity) is not int or not 1 <= want.quantity <= MAX_QUANTITY:
        raise Invalid(
            f"The quantity of “{want.product_id}” must be a whole number "
            f"from 1 to {MAX_QUANTITY:,}, not {want.quantity}."
        )
