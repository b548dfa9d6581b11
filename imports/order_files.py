"""Placing a file's orders, each at most once however often the file is run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from catalog.models import products
from imports.products.headers import NOT_SET, names
from orders.conflicts import AlreadyOrdered, OrderConflict
from orders.operations import place_order
from orders.wants import MAX_QUANTITY, Want
from tablestock import Invalid
from tablestock.sheets import BadFile, Codes, Layout, Numbers, Row, Sheet

FIELDS = ("order", "product", "quantity")
_PLAIN = {
    "order": names("order id, order number, order no, order, order ref, reference"),
    "product": names("product id, sku, product code, item id, item no, product, item"),
    "quantity": names("quantity, qty, quantity ordered, order quantity, units"),
    "status": names("status, order status"),
    "cancelled": names("cancelled at, canceled at, cancelled, canceled"),
}
_SHOPIFY = {
    "order": ["Name", *_PLAIN["order"]],
    "product": ["Lineitem sku", *_PLAIN["product"]],
    "quantity": ["Lineitem quantity"],
    # A line with no SKU is refused under its name.
    "name": ["Lineitem name"],
}
LAYOUT = Layout("a list of order lines", _PLAIN, FIELDS)
LAYOUTS = (
    Layout("a Shopify export of orders", _PLAIN | _SHOPIFY, FIELDS, signs=[["Lineitem quantity"]]),
    LAYOUT,
)


class Refusal(NamedTuple):
    order: str
    reason: str


@dataclass
class Outcome:
    placed: int = 0
    already_placed: int = 0
    revenue: Decimal = Decimal(0)
    refusals: list[Refusal] = field(default_factory=list)
    # Of the refusals, those whose reference was placed before with other lines.
    clashes: int = 0


def read_orders(sheet: Sheet) -> tuple[dict[str, list[Want]], int]:
    """Each order's lines, in file order, and how many orders the source had cancelled."""
    references, codes, numbers = Codes(), Codes(), Numbers(sheet.hints.decimal)
    header, column = sheet.used["quantity"], sheet.columns["product"]
    cancelled = set()
    for row in sheet.rows():
        references.see(row.cells["order"])
        codes.see(row.cells["product"], row.typed[column])
        numbers.see(header, row.number, row.cells["quantity"])
        if _is_cancelled(row):  # Shopify says so only in an order's first row
            cancelled.add(row.cells["order"])
    numbers.settle(sheet.findings)
    codes.keep_existing(products.get_many)

    def quantity(cell: str) -> int:
        if not 1 <= (units := numbers.read_whole(header, cell)) <= MAX_QUANTITY:
            raise Invalid(f"is not a quantity from 1 to {MAX_QUANTITY:,}")
        return units

    orders: dict[str, list[Want]] = {}
    for row in sheet.rows():
        if row.cells["order"] not in cancelled:
            row.cells["product"] = row.cells["product"] or row.cells.get("name", "")
            reference = sheet.read(row, "order", references.read)
            code = sheet.read(row, "product", partial(codes.read, typed=row.typed[column]))
            units = sheet.read(row, "quantity", quantity)
            if reference and code and units:
                orders.setdefault(reference, []).append(Want(code, units))
    if not (orders or cancelled or sheet.findings.bad_rows):
        raise BadFile("The file has a header, but no orders under it.")
    return orders, len(cancelled)


def _is_cancelled(row: Row) -> bool:
    status = row.cells.get("status", "").casefold().removeprefix("wc-")
    flagged = row.cells.get("cancelled", "").casefold() not in NOT_SET
    return flagged or status in ("cancelled", "canceled")


def ids_by_sku(orders: Iterable[list[Want]]) -> dict[str, list[str]]:
    """For each code that is no product's ID, the products that have it as their SKU."""
    codes = {want.product_id for wants in orders for want in wants}
    found: dict[str, list[str]] = {code: [] for code in codes - products.get_many(codes).keys()}
    # One pass over the catalogue serves any number of codes, and needs no upgraded table.
    for product in products.all() if found else ():
        if product.sku in found:
            found[product.sku].append(product.id)
    return found


def place_all(
    user_id: str, orders: Iterable[tuple[str, list[Want]]], skus: Mapping[str, list[str]] = {}
) -> Outcome:
    """`skus` is what `ids_by_sku` gives."""
    outcome = Outcome()
    for reference, wants in orders:
        try:
            wants = [Want(_id_of(want.product_id, skus), want.quantity) for want in wants]
            placed = place_order(user_id, wants, reference=reference)
        except (OrderConflict, AlreadyOrdered, Invalid) as error:
            outcome.refusals.append(Refusal(reference, str(error)))
            outcome.clashes += isinstance(error, AlreadyOrdered)
            continue
        if placed.repeated:
            outcome.already_placed += 1
        else:
            outcome.placed += 1
            outcome.revenue += placed.order.total
    return outcome


def _id_of(code: str, skus: Mapping[str, list[str]]) -> str:
    first, *others = skus.get(code) or [code]
    if others:
        raise Invalid(f"“{first}” and “{others[0]}” both have the SKU “{code}”. Give the ID.")
    return first
