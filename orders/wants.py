"""What a buyer asks for, and what they saw when they asked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from catalog.models import Product
from catalog.models.lane import Drop
from catalog.models.stocked import Stocked
from catalog.money import rounded
from catalog.stock.sales import books_are_open
from orders.bills import ZERO, Line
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
    # The product's own, if it has one.
    tax_rate: Decimal | None = None
    sku: str = ""
    counted: bool = True

    @classmethod
    def of(cls, product: Stocked) -> "Seen":
        return cls(
            product.stamp,
            product.line_name,
            product.price,
            product.levels.available,
            product.drop,
            product.on_sale and books_are_open(product),
            product.tax_rate,
            product.sku[: Product.sku.max_length] if isinstance(product, Product) else "",
            product.counted,
        )

    @classmethod
    def gone(cls, name: str) -> "Seen":
        return cls("", name, None, 0)

    def line(self, product_id: str, units: int, shop_rate: Decimal | None) -> Line:
        price = rounded(self.price or ZERO)
        rate = (shop_rate if self.tax_rate is None else self.tax_rate) or ZERO
        return Line(product_id, self.name, units, price, rate, self.sku, self.counted)

    def packed(self) -> list[Any]:
        price, rate = ("" if it is None else str(it) for it in (self.price, self.tax_rate))
        drop = self.drop.packed() if self.drop else None
        rest = [self.complete, rate, self.sku, self.counted]
        return [self.stamp, self.name, price, self.quantity, drop, *rest]

    @classmethod
    def unpacked(cls, packed: list[Any]) -> "Seen":
        stamp, name, price, units, drop, complete, rate, *rest = packed
        price, rate = (Decimal(it) if it else None for it in (price, rate))
        return cls(stamp, name, price, units, drop and Drop.unpacked(drop), complete, rate, *rest)


@dataclass(frozen=True)
class Want:
    product_id: str
    quantity: int
    # None takes the product at whatever it costs now, as a file's orders do.
    seen: Seen | None = None
    # For a buyer who has seen no more than the price, as through the API.
    price: Decimal | None = None


def merged(wants: Iterable[Want]) -> list[Want]:
    """One want for each product, or `Invalid` if they cannot make an order."""
    by_product: dict[str, Want] = {}
    for want in wants:
        _check_quantity(want)
        if first := by_product.get(want.product_id):
            if want.price != first.price:
                raise Invalid(f"“{want.product_id}” is listed at two prices.")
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
