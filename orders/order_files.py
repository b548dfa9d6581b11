"""Placing a file's orders, each at most once however often the file is run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from orders.conflicts import AlreadyOrdered, OrderConflict
from orders.operations import place_order
from orders.wants import MAX_QUANTITY, Want
from tablestock import Invalid
from tablestock.sheets.codes import CodeColumn
from tablestock.sheets.headers import Layout
from tablestock.sheets.numbers import NumberColumn, settle
from tablestock.sheets.problems import BadCell, BadFile, BadRow, Problems, counted
from tablestock.sheets.sheet import Sheet

LAYOUT = Layout(
    "a list of order lines",
    {
        "order": ["order id", "order number", "order no", "order", "order ref", "reference"],
        "product": ["product id", "sku", "product code", "item id", "item no", "product", "item"],
        "quantity": ["quantity", "qty", "quantity ordered", "order quantity", "units"],
    },
    required=["order", "product", "quantity"],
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


def read_orders(sheet: Sheet, decimal: str | None) -> dict[str, list[Want]]:
    """Each order's lines, in the order in which the file first names it."""
    references, product_ids = CodeColumn(), CodeColumn()
    quantities = NumberColumn(sheet.used["quantity"])
    for row in sheet.rows():
        references.see(row.cells["order"])
        product_ids.see(row.cells["product"])
        quantities.see(row.number, row.cells["quantity"])
    settle([quantities], decimal)

    def quantity(cell: str) -> int:
        if not 1 <= (units := quantities.read_whole(cell)) <= MAX_QUANTITY:
            raise BadCell(f"is not a quantity from 1 to {MAX_QUANTITY:,}")
        return units

    orders: dict[str, list[Want]] = {}
    problems = Problems()
    for row in sheet.rows():
        try:
            reference = sheet.read(row, "order", references.read)
            product_id = sheet.read(row, "product", product_ids.read)
            want = Want(product_id, sheet.read(row, "quantity", quantity))
        except BadRow as error:
            problems.add(error.problem)
        else:
            orders.setdefault(reference, []).append(want)
    if problems.count:
        # An order placed without one of its lines could not be completed later.
        summary = f"Errors in {counted(problems.count, 'row')}, so nothing was ordered."
        raise BadFile("\n".join([summary, *problems.lines()]))
    if not orders:
        raise BadFile("The file has a header, but no orders under it.")
    return orders


def place_all(user_id: str, orders: Iterable[tuple[str, list[Want]]]) -> Outcome:
    outcome = Outcome()
    for reference, wants in orders:
        try:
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
