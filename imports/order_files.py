"""A file's orders, each placed at most once however often the file is run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from catalog.models import products
from imports.products.headers import NOT_SET, names, word
from imports.queries import Catalogue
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
    "name": names("product name, item name"),
    "status": names("status, order status"),
    "payment": names("financial status, payment status, payment"),
    "shipping": names("fulfillment status, fulfilment status, shipping status"),
    "cancelled": names("cancelled at, canceled at, cancelled, canceled"),
}
_SHOPIFY = {
    "order": ["Name", *_PLAIN["order"]],
    "product": ["Lineitem sku", *_PLAIN["product"]],
    "quantity": ["Lineitem quantity"],
    "name": ["Lineitem name"],
    "line_status": ["Lineitem fulfillment status"],
}
# The source has done with these orders, and its stock figures already allow for them.
CLOSED = {
    "cancelled": names("cancelled, canceled, voided, restocked, failed, expired"),
    "refunded": names("refunded, returned"),
    "shipped": names("shipped, fulfilled, completed, complete, delivered, dispatched"),
}
LAYOUTS = (
    Layout("a Shopify export of orders", _PLAIN | _SHOPIFY, FIELDS, signs=[["Lineitem quantity"]]),
    Layout("a list of order lines", _PLAIN, FIELDS),
)


class Line(NamedTuple):
    code: str  # an ID or a SKU, or with neither the name
    name: str
    quantity: int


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


def read_orders(sheet: Sheet) -> tuple[dict[str, list[Line]], Counter[str]]:
    """Each open order's lines, in file order, and how many the source had closed in each way."""
    references, codes, numbers = Codes(), Codes(), Numbers(sheet.hints.decimal)
    header, column = sheet.used["quantity"], sheet.columns["product"]
    closed: dict[str, str] = {}
    for row in sheet.rows():
        references.see(row.cells["order"])
        codes.see(row.cells["product"], row.typed[column])
        numbers.see(header, row.number, row.cells["quantity"])
        if how := _how_closed(row):  # Shopify says so only in an order's first row
            closed.setdefault(row.cells["order"], how)
    numbers.settle(sheet.findings)
    codes.keep_existing(products.get_many)

    def quantity(cell: str) -> int:
        if not 1 <= (units := numbers.read_whole(header, cell)) <= MAX_QUANTITY:
            raise Invalid(f"is not a quantity from 1 to {MAX_QUANTITY:,}")
        return units

    orders: dict[str, list[Line]] = {}
    for row in sheet.rows():
        sent = word(row.cells.get("line_status", "")) in CLOSED["shipped"]
        if row.cells["order"] not in closed and not sent:
            name = row.cells.get("name", "")
            row.cells["product"] = row.cells["product"] or name
            reference = sheet.read(row, "order", references.read)
            code = sheet.read(row, "product", partial(codes.read, typed=row.typed[column]))
            units = sheet.read(row, "quantity", quantity)
            if reference and code and units:
                orders.setdefault(reference, []).append(Line(code, name, units))
    if not (orders or closed or sheet.findings.bad_rows):
        raise BadFile("The file has a header, but no orders under it.")
    return orders, Counter(closed.values())


def _how_closed(row: Row) -> str:
    if word(row.cells.get("cancelled", "")) not in NOT_SET:
        return "cancelled"
    said = {word(row.cells.get(field, "")).removeprefix("wc-") for field in ("status", "shipping")}
    # A payment that is complete says nothing of the goods.
    said |= {word(row.cells.get("payment", ""))}.difference(CLOSED["shipped"])
    return next((how for how, words in CLOSED.items() if said.intersection(words)), "")


def place_all(user_id: str, orders: Iterable[tuple[str, list[Line]]], codes: set[str]) -> Outcome:
    """`codes` are those of all the lines."""
    outcome, catalogue, ids = Outcome(), Catalogue(), products.get_many(codes).keys()

    def product_of(line: Line) -> str:
        if line.code in ids:
            return line.code
        found = catalogue.with_sku(line.code, line.name)
        return found or (line.code == line.name and catalogue.with_name(line.name)) or line.code

    for reference, lines in orders:
        try:
            wants = [Want(product_of(line), line.quantity) for line in lines]
            placed = place_order(user_id, wants, reference=reference)
        except (OrderConflict, AlreadyOrdered, Invalid) as error:
            outcome.refusals.append(Refusal(reference, f"{str(error).rstrip('.')}."))
            outcome.clashes += isinstance(error, AlreadyOrdered)
            continue
        if placed.repeated:
            outcome.already_placed += 1
        else:
            outcome.placed += 1
            outcome.revenue += placed.order.total
    return outcome
