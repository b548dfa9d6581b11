import pytest

from catalog.models import products
from orders.operations import cancel_order, ship_order
from tests.support.rows import tamper
from tests.support.stock import add, buy, move

STOCK = "/products/vase/stock/"


@pytest.fixture(autouse=True)
def vases(shop):
    add("vase", 10)


def lines(page):
    return [(row.th.get_text(), int(row.td.get_text())) for row in page.html.select("tbody tr")]


def test_sales_stand_between_the_movements_and_all_adds_up_to_what_is_available(staff):
    ship_order(buy("vase", 2), by="test")
    waiting = buy("vase", 3)
    move("vase", "counted", 7)
    cancel_order(waiting, by="test")
    move("vase", "received", 5)
    buy("vase")
    page = staff.open(STOCK)
    assert lines(page) == [
        ("Sold 1", -1),
        ("Received 5", 5),
        ("Cancelled 3", 3),
        ("Counted 7", -1),
        ("Sold 5", -5),
        ("Opening 10", 10),
    ]
    assert [figure.get_text() for figure in page.html.select(".figure")] == [
        "12 on hand",
        "1 waiting",
        "11 available",
    ]


def test_movements_are_in_the_order_of_recording_not_of_opening_their_forms(staff):
    opened_first, opened_second = staff.open(STOCK), staff.open(STOCK)
    opened_second.press("Record", kind="received", units=1, reason="Van")
    page = opened_first.press("Record", kind="received", units=2, reason="Post")
    assert [what for what, _ in lines(page)] == ["Received 2", "Received 1", "Opening 10"]


def test_a_history_of_several_pages_adds_up_in_both_directions(staff):
    for _ in range(27):
        move("vase", "received", 3)
        buy("vase")
    first = staff.open(STOCK)
    second = first.visitor.open(STOCK + first.html.find(rel="next")["href"])
    back = first.visitor.open(STOCK + second.html.find(rel="prev")["href"])
    assert sum(change for _, change in lines(first) + lines(second)) == 10 + 27 * 2
    assert lines(back) == lines(first)


def test_what_another_program_changed_is_a_line_of_its_own(staff):
    tamper(products.get("vase"), quantity=40)
    assert lines(staff.open(STOCK)) == [("Changed outside the shop", 30), ("Opening 10", 10)]


def test_a_shortfall_is_shown(staff):
    buy("vase", 3)
    page = staff.open(STOCK).press("Record", kind="counted", units=1, reason="Two are broken")
    assert "Shortfall of 2" in page.text
    assert sum(change for _, change in lines(page)) == -2
