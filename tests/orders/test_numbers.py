import re

from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from tests.support.rows import put_row, stored
from tests.support.shopping import listed


def test_the_buyer_is_shown_a_number_of_eight_digits(buyer):
    page = buyer.open("/products/p%230/").press("Order now")
    assert re.match(r"Order \d{4}-\d{4} Placed", page.html.h1.get_text())


def test_an_order_that_draws_a_taken_number_draws_again(shop, monkeypatch):
    drawn = iter([7, 7, 8])
    monkeypatch.setattr("orders.models.order.randbelow", lambda _: next(drawn))
    placed = [place_order(id, [Want("p#0", 1)]).order.label for id in ("U1", "U2")]
    assert placed == ["1000-0007", "1000-0008"]


def test_the_upgrade_numbers_older_orders_once(staff, manage):
    put_row("USER#U1", "ORDER#A", status="shipped", placed_at="2030-01-31T12:00:00+00:00")
    put_row("USER#U1", "ORDER#theirs", status=7)
    assert "has no number" in manage("upgrade_table", "--check").stdout
    assert not orders.get("U1", "A").number
    manage.json("upgrade_table")
    order = orders.get("U1", "A")
    assert listed(staff.open(f"/queue/?q={order.number}")) == [order.label]
    assert (manage.json("upgrade_table")["changed"], orders.get("U1", "A").stamp) == (
        0,
        order.stamp,
    )
    assert "number" not in stored("USER#U1", "ORDER#theirs")
