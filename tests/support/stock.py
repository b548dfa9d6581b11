"""Steps that the tests of stock and drops share."""

from decimal import Decimal

from catalog import stock
from catalog.models import Product, products
from catalog.operations import add_product
from orders.audit import audit_stock
from orders.operations import place_order
from orders.wants import Seen, Want
from tests.support.rows import put_own_row, put_row


def add(id, quantity, **values):
    add_product(Product(id=id, name=id, price=Decimal(2), quantity=quantity, **values), by="test")
    return products.get(id)


def want(id, quantity=1):
    """As a page would show it now."""
    return Want(id, quantity, Seen.of(products.get(id)))


def buy(id, quantity=1, buyer="U1"):
    return place_order(buyer, [want(id, quantity)]).order


def move(id, kind, units):
    product = products.get(id)
    movement = stock.new_movement(id, kind, units, by="test", reason="")
    stock.record(product, movement, seen=product.levels.stamp)


def levels(id):
    """On hand, waiting, available and the shortfall, which the audit must bear out."""
    assert audit_stock().mismatches == []
    found = products.get(id).levels
    return found.on_hand, found.waiting, found.available, found.shortfall


def put_release_1_product(id, quantity, **orders):
    """A product and an order of it for each status, in the rows that release 1 left."""
    sold = sum(units for status, units in orders.items() if status != "cancelled")
    own = {"version": 1, "ts_life": id}
    totals = {"ts_opening": 0, "ts_units_moved": quantity, "ts_units_sold": sold, "ts_sold": True}
    put_own_row("PRODUCT", id, Name=id, price=2, quantity=quantity - sold, **totals, **own)
    at = "2025-01-01T00:00:00.000000+00:00"
    opening = {"kind": "opening", "units": quantity, "change": quantity, "at": at}
    put_row(f"PRODUCT#{id}", "MOVEMENT#0", **opening, **own)
    for status, units in orders.items():
        lines = [{"product": id, "name": id, "quantity": units, "price": 2}]
        order = {"GSI1": f"ORDER#{status}#0", "status": status, "lines": lines, "placed_at": at}
        put_row("USER#U1", f"ORDER#{id}-{status}", **order, **own)
