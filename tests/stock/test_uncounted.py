"""Products whose stock is not counted, and changing that while orders wait."""

from functools import partial

import pytest

from catalog import stock
from catalog.models import products
from catalog.operations import remove_product
from orders.operations import cancel_order, place_order, ship_order
from tablestock import Invalid
from tests.support.rows import at_once
from tests.support.stock import add, buy, levels, move, want

STOCK = "/products/p%230/stock/"


def test_staff_add_one_and_it_never_sells_out(staff, buyer):
    new = staff.open("/products/-/new/")
    typed = {"id": "print", "name": "Print", "price": "5", "not_counted": "on"}
    assert new.press("Save", stock=3, **typed).status == 400
    new.press("Save", **typed)
    for _ in range(2):
        page = buyer.open("/products/print/")
        assert ("Available" in page.text, "left" in page.text) == (True, False)
        assert "Your order is placed" in page.press("Order now", quantity=5000).text
    assert buyer.open("/?q=print").html.select(".wares .badge") == []


def test_after_its_first_sale_no_order_touches_its_row(shop):
    add("print", 0, uncounted=True)
    buy("print")
    before, wanted = products.get("print").stamp, want("print", 7)
    ordering = partial(place_order, "U1", [wanted], policy="strict")
    assert not [it for it in at_once(*[ordering] * 6) if isinstance(it, Exception)]
    ship_order(buy("print"), by="test")
    cancel_order(buy("print"), by="test")
    assert (products.get("print").stamp, levels("print")) == (before, (0, 0, 0, 0))
    assert remove_product(products.get("print")).archived


@pytest.mark.parametrize(("close", "after"), [(ship_order, 4), (cancel_order, 7)])
def test_a_waiting_order_gives_back_only_what_it_took(staff, close, after):
    counted = buy("p#0", 3)
    page = staff.open(STOCK).press("Stop counting")
    uncounted = buy("p#0", 50)
    page.press("Start counting", units=4)
    assert levels("p#0") == (7, 3, 4, 0)
    for order in (counted, uncounted):
        close(order, by="test")
    assert levels("p#0") == (after, 0, after, 0)


def test_units_that_came_back_meanwhile_are_not_added_to_a_new_start(staff):
    order = buy("p#0", 3)
    staff.open(STOCK).press("Stop counting")
    cancel_order(order, by="test")
    staff.open(STOCK).press("Start counting", units=1)
    assert levels("p#0") == (1, 0, 1, 0)


def test_a_stale_page_does_not_replace_a_colleague_s_figure(staff):
    page = staff.open(STOCK).press("Stop counting")
    move("p#0", "set", 6)
    assert (page.press("Start counting", units=99).status, levels("p#0")[2]) == (409, 6)


def test_a_page_from_before_counting_began_cannot_oversell(buyer):
    add("print", 0, uncounted=True)
    buy("print")
    page = buyer.open("/products/print/")
    move("print", "set", 1)
    assert (page.press("Order now", quantity=2).status, levels("print")[2]) == (409, 1)


def test_drops_and_deliveries_need_counted_stock(shop, few_lanes):
    with pytest.raises(Invalid, match="not counted"):
        stock.start_drop(add("print", 0, uncounted=True))
    with pytest.raises(Invalid, match="not counted"):
        move("print", "received", 1)
    stock.start_drop(products.get("p#0"))
    with pytest.raises(Invalid, match="End the drop first"):
        move("p#0", "uncounted", 0)
