"""What is low or sold out. A sale changes no index, so this reads the list of products."""

from dataclasses import dataclass

from catalog.models import Product, products

LOW = 5
# What one page reads of the list: up to 2,500 products.
_CALLS, _PER_CALL = 5, 500


@dataclass(frozen=True)
class Shelves:
    # On sale, with at most LOW available, the emptiest first.
    low: list[Product]
    checked: int
    # Where the products start that were not checked.
    next_cursor: str | None

    @property
    def sold_out(self) -> int:
        return sum(not product.available for product in self.low)


def check_shelves(cursor: str | None = None) -> Shelves:
    low: list[Product] = []
    checked = 0
    for _ in range(_CALLS):
        page = products.all().page(cursor, size=_PER_CALL)
        checked += len(page)
        low += [
            product
            for product in page
            if product.on_sale and product.counted and product.available <= LOW
        ]
        if not (cursor := page.next_cursor):
            break
    low.sort(key=lambda product: (product.available, str(product).casefold()))
    return Shelves(low, checked, cursor)
