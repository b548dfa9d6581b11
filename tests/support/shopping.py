"""Steps that the tests of the cart, the checkout and the order desk share."""

from decimal import Decimal
from urllib.parse import quote

from orders.models import Line, Order, orders

DETAILS = {
    "delivery-name": "Zoë <b>Ash</b>",
    "delivery-address": "1 Mill Lane, York",
    "delivery-phone": "01904 555 010",
    "delivery-note": "Ring twice",
}


def fill(visitor, quantities):
    for id, quantity in quantities.items():
        page = visitor.open(f"/products/{quote(id)}/").press("Add to cart", quantity=quantity)
    return page


def held(visitor):
    return [int(box["value"]) for box in visitor.open("/cart/").html.select("[type=number]")]


def total(page):
    return page.html.select_one("tfoot b").get_text()


def listed(page):
    """The orders in a page's table, by what it calls them."""
    return [link.get_text() for link in page.html.select("tbody a[href^='/orders/']")]


def stored_order(id, placed_at, buyer="U1", status="placed", **values):
    """An order of any age. It takes no stock."""
    line = Line("p#0", "Product 0", 1, Decimal("9.99"))
    return orders.create(
        Order(id=id, parent_id=buyer, lines=(line,), status=status, placed_at=placed_at, **values)
    )
