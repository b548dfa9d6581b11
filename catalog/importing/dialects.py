"""The kinds of product list. Each turns its rows into those of a plain list."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from catalog.models import Product
from tablestock.sheets.cells import Unreadable
from tablestock.sheets.headers import Layout
from tablestock.sheets.markup import plain_text
from tablestock.sheets.sheet import Row, Sheet
from tablestock.table.keys import Address


class PassedOver(NamedTuple):
    """A row that is no product, and that the user should hear of."""

    number: int
    why: str


Rows = Iterator[Row | PassedOver]


def _names(text: str) -> list[str]:
    return re.split(r",\s+", text)


_PLAIN_FIELDS = {
    "id": _names(
        """id, product id, sku, product sku, seller sku, item id, product code, item code,
        product number, product no, item number, item no, article number, article no,
        part number, part no, stock code, code, reference, ref, artikelnummer"""
    ),
    "name": _names("name, product name, item name, title, product title, product, item"),
    "description": _names(
        """description, product description, item description, long description, desc, details,
        short description"""
    ),
    "price": _names(
        """price, unit price, selling price, sales price, retail price, regular price, list price,
        product price, item price, price each, price per unit, sale price, preis"""
    ),
    "stock": _names(
        """stock, units in stock, stock quantity, stock qty, quantity in stock, qty in stock,
        stock level, stock on hand, quantity on hand, qty on hand, quantity, qty,
        inventory quantity, inventory, quantity available, available quantity, on hand, in stock,
        available, units, bestand"""
    ),
    "archived": ["archived"],
}
PLAIN = Layout("a product list", _PLAIN_FIELDS, required=["id"])
TABLE = Layout(
    "a table's items",
    _PLAIN_FIELDS | {"pk": ["PK"], "sk": ["SK"]},
    required=["id", "pk", "sk"],
    signs=["GSI1"],
)
_OPTIONS = ("option1", "option2", "option3")
SHOPIFY = Layout(
    "a Shopify export",
    {
        "id": ["Handle", "URL handle"],
        "name": ["Title"],
        "description": ["Body (HTML)", "Description"],
        "price": ["Variant Price", "Price"],
        "stock": ["Variant Inventory Qty", "Inventory quantity"],
        "published": ["Published", "Published on online store"],
        "status": ["Status"],
        **{option: [f"{option} Value"] for option in _OPTIONS},
    },
    required=["id"],
    signs=["Option1 Value", "Variant Price", "Body (HTML)"],
)
WOOCOMMERCE = Layout(
    "a WooCommerce export",
    {
        "id": ["SKU", "ID"],
        "post_id": ["ID"],
        "type": ["Type"],
        "name": ["Name"],
        "description": ["Description"],
        "summary": ["Short description"],
        "price": ["Regular price"],
        "stock": ["Stock"],
        "published": ["Published"],
    },
    required=["id", "type", "price"],
    signs=["Parent", "Published", "Visibility in catalog", "In stock", "Sale price"],
)
LAYOUTS = (SHOPIFY, WOOCOMMERCE, TABLE, PLAIN)

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)


def product_rows(sheet: Sheet) -> Rows:
    return _READERS[sheet.layout.name](sheet.rows())


def _plain(rows: Iterable[Row]) -> Rows:
    for row in rows:
        if _TOTAL.fullmatch(row.cells["id"] + row.cells.get("name", "")):
            yield PassedOver(row.number, "Passed over as a line of totals")
        else:
            yield row


def _table(rows: Iterable[Row]) -> Rows:
    for row in rows:
        is_product = Product.key.parse(Address(row.cells["pk"], row.cells["sk"]))
        yield row if is_product else PassedOver(row.number, "Passed over as not a product")


def _shopify(rows: Iterable[Row]) -> Rows:
    """SKUs are often blank or repeated there, so handle and option values make the ID."""
    handle = title = description = published = ""
    for row in rows:
        cells = row.cells
        if cells["id"] != handle:
            handle, title, description, published = cells["id"], "", "", ""
        title = cells.get("name") or title
        description = _text(cells.get("description", "")) or description
        if cells.get("status", "").casefold() in ("draft", "archived"):
            published = "false"
        published = published or cells.get("published", "")
        if not any(cells.get(field) for field in (*_OPTIONS, "price", "stock")):
            continue  # another image or metafield
        options = [cells[o] for o in _OPTIONS if cells.get(o) not in (None, "", "Default Title")]
        if unreadable := [c for c in (handle, title, *options) if isinstance(c, Unreadable)]:
            yield row._replace(cells={"id": unreadable[0]})
            continue
        id = "/".join([handle, *options]) if handle and options else handle
        name = f"{title} ({', '.join(options)})" if title and options else title
        cells.update(id=id, name=name, description=description, published=published)
        yield row


def _woocommerce(rows: Iterable[Row]) -> Rows:
    for row in rows:
        cells = row.cells
        if not cells["price"] and re.search("variable|grouped", cells["type"]):
            yield PassedOver(
                row.number, "Passed over as a parent, whose variations have the prices"
            )
            continue
        cells["id"] = cells["id"] or cells.get("post_id", "")
        html = cells.get("description") or cells.get("summary", "")
        # WooCommerce writes a line break as a backslash and an n.
        cells["description"] = _text(html.replace("\\n", "\n") if "\\n" in html else html)
        if cells.get("stock") == "parent":  # shared among the variations, so unknown for each
            cells["stock"] = ""
        yield row


def _text(cell: str) -> str:
    return cell if isinstance(cell, Unreadable) or not cell else plain_text(cell)


_READERS: dict[str, Callable[[Iterable[Row]], Rows]] = {
    PLAIN.name: _plain,
    TABLE.name: _table,
    SHOPIFY.name: _shopify,
    WOOCOMMERCE.name: _woocommerce,
}
