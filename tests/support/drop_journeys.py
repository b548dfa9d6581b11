"""The journeys of a drop, which changes its lanes one at a time. `p#0` has 10 units."""

from catalog.models import products
from catalog.stock import start_drop
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from tests.support.walking import form

PRODUCT, STOCK = "/products/p%230/", "/products/p%230/stock/"


def on_sale():
    """The units that can be ordered, and those of them that are on the product's own row."""
    product = products.get("p#0")
    return product.available, product.quantity


def order_from_a_drop(people):
    start_drop(products.get("p#0"), limit=2)
    page = yield form(people.buyer, PRODUCT, "Order now", quantity="2")
    (order,) = orders.of("U1")
    assert order.id in page.text
    assert on_sale() == (8, 0)


def start_a_drop(people):
    yield form(people.staff, STOCK, "Start a drop")
    assert on_sale() == (10, 0)


def end_a_drop(people):
    start_drop(products.get("p#0"))
    place_order("U1", [Want("p#0", 3)])
    yield form(people.staff, STOCK, "End the drop")
    assert on_sale() == (7, 7)


DROP_JOURNEYS = [order_from_a_drop, start_a_drop, end_a_drop]
