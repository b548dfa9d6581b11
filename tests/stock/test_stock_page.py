import pytest

from catalog.models import movements, products
from orders.audit import audit_stock
from orders.operations import cancel_order, place_order, ship_order
from orders.wants import Want
from tests.support.rows import put_own_row
from tests.support.stock import buy, levels, move

STOCK = "/products/p%230/stock/"


def record(page, kind, units):
    return page.press("Record", kind=kind, units=units, reason="A good reason")


@pytest.mark.parametrize(
    ("kind", "after", "change"), [("received", 13, 3), ("counted", 3, -7), ("written_off", 7, -3)]
)
def test_a_movement_changes_the_stock_and_says_who_when_and_why(staff, kind, after, change):
    newest = record(staff.open(STOCK), kind, 3).html.tbody.tr
    what, by_how_much, when, who, why = (cell.get_text() for cell in newest(["th", "td"]))
    assert (int(by_how_much), who, why) == (change, "admin", "A good reason")
    assert (what.endswith(" 3"), when.endswith("UTC")) == (True, True)
    assert (products.get("p#0").quantity, audit_stock().mismatches) == (after, [])


def test_a_count_is_taken_while_the_product_keeps_selling(staff):
    cancelled = buy("p#0", 1)
    page = staff.open(STOCK)
    buy("p#0", 2)
    cancel_order(cancelled, by="test")
    assert record(page, "counted", 9).status == 200
    assert levels("p#0") == (9, 2, 7, 0)


@pytest.mark.parametrize("shipped", [True, False])
def test_a_count_is_refused_if_units_came_or_went_since_the_page_was_opened(staff, shipped):
    page = staff.open(STOCK)
    ship_order(buy("p#0", 2), by="test") if shipped else move("p#0", "written_off", 2)
    conflict = record(page, "counted", 10)
    assert (conflict.status, "8 are now in stock" in conflict.text) == (409, True)
    assert products.get("p#0").quantity == 8
    conflict.press("Record", units=7)
    assert products.get("p#0").quantity == 7


def test_a_delivery_on_a_stale_page_just_adds(staff):
    page = staff.open(STOCK)
    place_order("U1", [Want("p#0", 2)])
    record(page, "received", 5)
    assert products.get("p#0").quantity == 13


@pytest.mark.parametrize("kind", ["received", "counted", "written_off"])
def test_a_form_sent_twice_is_recorded_once(staff, kind):
    page = staff.open(STOCK)
    assert [record(page, kind, 6).status for _ in "ab"] == [200, 200]
    assert len(movements.of("p#0").page()) == 2
    assert "already recorded another movement" in record(page, kind, 1).text


def test_more_than_there_is_cannot_be_written_off(staff):
    page = record(staff.open(STOCK), "written_off", 11)
    assert (page.status, "Only 10 are in stock" in page.text) == (409, True)


@pytest.mark.parametrize("typed", [{"units": 0}, {"units": -1}, {"reason": ""}, {"seen": "forged"}])
def test_a_bad_movement_is_refused(staff, typed):
    page = staff.open(STOCK).press("Record", **{"units": 1, "reason": "Why"} | typed)
    assert (page.status, products.get("p#0").quantity) == (400, 10)


@pytest.mark.parametrize(
    ("theirs", "after"), [({"quantity": 4}, 9), ({}, 5), ({"quantity": "x"}, 5)]
)
def test_another_program_s_product_gets_its_opening_with_our_first_change(staff, theirs, after):
    put_own_row("PRODUCT", "theirs", **theirs)
    page = record(staff.open("/products/theirs/stock/"), "received", 5)
    assert ("Opening 4" in page.text) == (after == 9)
    audit = audit_stock()
    assert (products.get("theirs").quantity, audit.unaudited, audit.mismatches) == (after, [], [])


def test_the_edit_form_cannot_change_stock(staff):
    url, data = staff.open("/products/p%230/edit/").form("Save", name="New")
    staff.post(url, data | {"quantity": 99, "stock": 99})
    assert (products.get("p#0").name, products.get("p#0").quantity) == ("New", 10)


def test_a_delivery_cannot_pass_the_largest_stock(staff):
    page = record(staff.open(STOCK), "received", 1_000_000_000)
    assert ("holds at most" in page.text, products.get("p#0").quantity) == (True, 10)
