"""What buyers see of a drop, and of an order too large to place at once."""

from datetime import UTC, datetime

from catalog import stock
from catalog.models import products
from orders.models import orders
from tests.support.rows import put_own_row
from tests.support.shopping import fill, held, total

PLENTY = "/products/p%230/"


def test_a_drop_can_be_carted_before_it_opens_and_is_not_in_the_total(buyer):
    stock.start_drop(products.get("p#0"), opens_at=datetime(2099, 1, 3, 10, tzinfo=UTC))
    page = buyer.open(PLENTY).text
    assert ("ordered from 3 Jan 2099, 10:00 UTC" in page, "Order now" in page) == (True, False)
    cart = fill(buyer, {"p#0": 1, "p#1": 1})
    assert ("opens on 3 Jan 2099" in cart.text, total(cart)) == (True, "$24.50")
    cart.press("Place order").press("Order what is available")
    assert ([order.quantities for order in orders.of("U1")], held(buyer)) == ([{"p#1": 1}], [1])


def test_a_buyer_sees_what_they_may_still_take(buyer, other_buyer):
    stock.start_drop(products.get("p#0"), limit=3)
    buyer.open(PLENTY).press("Order now", quantity=2)
    assert "You may still order 1." in buyer.open(PLENTY).text
    assert "You may still order 3." in other_buyer.open(PLENTY).text
    cart = fill(buyer, {"p#0": 2})
    assert ("you may take 1 more" in cart.text, total(cart)) == (True, "$9.99")
    cart.press("Place order").press("Order what is available")
    page = buyer.open(PLENTY)
    assert ("as many as one buyer may have" in page.text, "Order now" in page.text) == (True, False)


def test_a_cart_too_large_for_one_order_is_split_with_one_click(buyer):
    for id in "ab":
        put_own_row("PRODUCT", id, price=1, quantity=60)
        stock.start_drop(products.get(id))
    split = fill(buyer, {"a": 60, "b": 60}).press("Place order")
    assert (split.status, total(split), list(orders.of("U1"))) == (409, "$60.00", [])
    split.press("Order this part")
    buyer.open("/cart/").press("Place order")
    assert [order.quantities for order in orders.of("U1")] == [{"a": 60}, {"b": 60}]
