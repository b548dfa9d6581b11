"""The catalogue as spreadsheet rows, under headers that the importer knows."""

from collections.abc import Iterator
from decimal import Decimal

from catalog.models import products
from catalog.money import to_cents

_DETAILS = ("category", "group", "variant", "sku", "picture_url")
HEADER = ("id", "name", "description", "price", "stock", "archived", *_DETAILS)


def product_rows() -> Iterator[tuple[str | int | Decimal | None, ...]]:
    for product in products.all():
        price = None if product.price is None else to_cents(product.price)
        archived = "yes" if product.archived else ""
        first = product.id, product.name, product.description, price, product.levels.available
        yield *first, archived, *(getattr(product, name) for name in _DETAILS)
