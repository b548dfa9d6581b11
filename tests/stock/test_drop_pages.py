"""Drops as staff and buyers meet them: the stock page, the product's page, the commands."""

from datetime import UTC, datetime

import pytest

from catalog import stock
from catalog.models import products
from catalog.shop import change_shop
from orders.operations import cancel_order, ship_order
from tests.support.stock import buy, levels

pytestmark = pytest.mark.usefixtures("few_lanes")
PRODUCT = "/products/p%230/"
STOCK = f"{PRODUCT}stock/"


def test_staff_start_a_drop_see_it_sell_and_end_it(staff, buyer):
    staff.open(STOCK).press("Start a drop", limit=3)
    assert "10 left At most 3 each" in buyer.open(PRODUCT).text
    assert "Your order is placed" in buyer.open(PRODUCT).press("Order now", quantity=2).text
    refusal = buyer.open(PRODUCT).press("Order now", quantity=2)
    assert (refusal.status, "you may take 1 more" in refusal.text) == (409, True)
    page = staff.open(STOCK)
    assert "2 sold since it started" in page.text
    assert "The drop has ended" in page.press("End the drop").text
    assert (products.get("p#0").drop, levels("p#0")) == (None, (10, 2, 8, 0))


def test_the_opening_time_is_in_the_shop_s_time_zone_and_buyers_see_it(staff, stranger):
    change_shop(time_zone="Asia/Tokyo")
    page = staff.open(STOCK).press("Start a drop", opens_at="2999-01-02T10:00")
    assert products.get("p#0").drop.opens_at == datetime(2999, 1, 2, 1, tzinfo=UTC)
    assert "It opens on 2 Jan 2999, 10:00 JST." in page.text
    assert "Can be ordered once the drop opens" in page.text
    assert page.form("Save the drop")[1]["opens_at"] == "2999-01-02T10:00"
    for url in (PRODUCT, "/products/"):
        assert "Opens 2 Jan 2999, 10:00 JST" in stranger.open(url).text


def test_staff_are_told_that_a_time_which_has_passed_opens_it_at_once(staff, manage):
    assert (
        "It is open." in staff.open(STOCK).press("Start a drop", opens_at="2020-01-02T10:00").text
    )
    assert "is open, with" in manage("start_drop", "p#0", "--at", "2020-01-02T10:00").stdout


def test_a_drop_s_sales_go_down_only_when_one_of_its_own_orders_is_cancelled(staff):
    older = buy("p#0", 3)
    staff.open(STOCK).press("Start a drop")
    for order in (older, buy("p#0", 1)):
        cancel_order(order, by="test")
    buy("p#0", 2)
    assert "2 sold since it started, less cancellations, and 8 left" in " ".join(
        staff.open(STOCK).html.get_text().split()
    )


@pytest.mark.parametrize("typed", [{"limit": 0}, {"opens_at": "soon"}, {"opens_at": "0030-12-31"}])
def test_a_bad_time_or_limit_starts_nothing(staff, typed):
    assert staff.open(STOCK).press("Start a drop", **typed).status in (400, 409)
    assert products.get("p#0").drop is None


def test_a_price_edited_on_its_page_reaches_every_lane(staff):
    staff.open(STOCK).press("Start a drop")
    staff.open(f"{PRODUCT}edit/").press("Save", price="12")
    assert {lane.price for lane in products.get("p#0").levels.lanes} == {12}


def test_a_count_in_a_drop_outlives_a_sale_but_not_a_shipment(staff):
    page = staff.open(STOCK).press("Start a drop")
    order = buy("p#0", 2)
    page = page.press("Record", kind="counted", units=9, reason="Stocktake")
    ship_order(order, by="test")
    assert page.press("Record", kind="counted", units=9, reason="Again").status == 409
    refusal = staff.open(STOCK)
    buy("p#0", 2)
    refusal = refusal.press("Record", kind="counted", units=1, reason="Flood")
    assert (refusal.status, "End the drop first" in refusal.text) == (409, True)
    assert levels("p#0") == (7, 2, 5, 0)


def test_the_commands_start_change_and_end_one(shop, manage):
    change_shop(time_zone="Asia/Tokyo")
    started = manage.json("start_drop", "p#0", "--at", "2999-01-02 10:00", "--limit", 2)
    assert (started["available"], started["opens_at"]) == (10, "2999-01-02T10:00:00+09:00")
    assert "is open, with 10 units." in manage("start_drop", "p#0").stdout
    assert buy("p#0", 3).quantities == {"p#0": 3}
    assert manage.json("end_drop", "p#0") == {"product": "p#0", "available": 7, "ended": True}
    assert "was not in a drop" in manage("end_drop", "p#0").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("nothing", "does not exist"), ("p#0 --at noon", "is no time"), ("p#0 --limit 0", "from 1")],
)
def test_start_drop_names_what_is_wrong(shop, manage, arguments, cause):
    assert cause in manage.refusal("start_drop", *arguments.split())


@pytest.mark.parametrize("moment", ["2030-03-31T02:30", "2030-10-27T02:30"])
def test_a_time_that_a_change_of_the_clocks_skips_or_repeats_starts_nothing(staff, manage, moment):
    change_shop(time_zone="Europe/Berlin")
    assert "comes twice or never" in manage.refusal("start_drop", "p#0", "--at", moment)
    assert staff.open(STOCK).press("Start a drop", opens_at=moment).status == 400
    assert products.get("p#0").drop is None


LATER = {"opens_at": datetime(2999, 1, 2, 10, tzinfo=UTC), "limit": 2}


@pytest.mark.parametrize("button", ["Start a drop", "Save the drop", "End the drop"])
def test_a_stale_page_leaves_a_colleague_s_drop_as_it_is(staff, button):
    if button != "Start a drop":
        stock.start_drop(products.get("p#0"))
    page = staff.open(STOCK)
    stock.start_drop(products.get("p#0"), **LATER)
    theirs = products.get("p#0").drop
    conflict = page.press(button, limit=5)
    assert (conflict.status, products.get("p#0").drop) == (409, theirs)
    assert "It opens on 2 Jan 2999, 10:00 UTC, with at most 2" in conflict.text
    conflict.press("Save the drop")
    assert products.get("p#0").drop == theirs._replace(limit=5)


def test_a_stale_page_does_not_restart_a_drop_that_has_ended(staff):
    page = staff.open(STOCK).press("Start a drop")
    stock.end_drop(products.get("p#0"))
    assert (page.press("Save the drop").status, products.get("p#0").drop) == (409, None)


def test_a_drop_s_form_sent_twice_is_no_conflict(staff):
    page = staff.open(STOCK)
    started = [page.press("Start a drop", limit=2) for _ in "ab"]
    ended = [started[0].press("End the drop") for _ in "ab"]
    assert {page.status for page in (*started, *ended)} == {200}
