"""The catalogue as spreadsheet rows, under headers that the importer knows."""

from collections.abc import Iterator

from catalog.models import products
from catalog.money import to_cents
from catalog.queries import visible
from tablestock.sheets.writing import Value

HEADER = ("id", "name", "description", "price", "stock", "archived")


def product_rows() -> Iterator[tuple[Value, ...]]:
    for product in visible(products.all(), archived=True):
        price = None if product.price is None else to_cents(product.price)
        archived = "yes" if product.archived else ""
        yield product.id, product.name, product.description, price, product.quantity, archived
