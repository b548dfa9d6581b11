"""Ordering as people really do it: with Back, double clicks, several tabs and a slow line."""

import re
from decimal import Decimal

import pytest

from catalog.models import products
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from tests.support.browser import PASSWORD, double_click, go_back, press, sign_in, text

pytestmark = pytest.mark.slow
PLENTY = "/products/p%230/"


def ordered():
    return [order.quantities for order in orders.of("U1")]


def fill_in_delivery(page):
    for label, value in {"Name": "Zoë Ash", "Address": "1 Mill Lane", "Phone": "555 0100"}.items():
        page.get_by_label(label, exact=True).fill(value)


def test_a_double_click_then_back_and_another_click_make_one_order(visit):
    page = visit("abel", PLENTY, delay=1)
    double_click(page, "Order now")
    go_back(page)
    press(page, "Order now")
    assert ("already placed" in text(page), ordered()) == (True, [{"p#0": 1}])


def test_a_cart_names_a_rise_keeps_what_is_typed_and_shows_each_total_first(visit):
    page = visit("abel", "/products/p%231/", delay=1)
    double_click(page, "Add to cart")
    assert page.get_by_label("Quantity of Product 1").input_value() == "1"
    page.goto(PLENTY)
    press(page, "Add to cart")
    products.update(products.get("p#0"), price=Decimal(12))
    quantity = page.get_by_label("Quantity of Product 0")
    quantity.fill("2")
    with page.expect_navigation():
        quantity.press("Enter")
    quantity.fill("3")
    press(page, "Remove Product 1")
    page.reload()
    assert ("from $9.99 to $12.00" in text(page), quantity.input_value()) == (True, "3")
    quantity.fill("9")
    press(page, "Place order")
    assert ("$108.00" in text(page), ordered()) == (True, [])
    double_click(page, "Place order")
    go_back(page)
    press(page, "Place order")
    assert ("already placed" in text(page), ordered()) == (True, [{"p#0": 9}])


def test_an_order_sent_after_the_session_ended_is_placed_after_signing_in(visit):
    change_shop(ask_for_delivery=True)
    page = visit("abel", PLENTY)
    page.get_by_label("Quantity").fill("2")
    press(page, "Add to cart")
    press(page, "Continue to checkout")
    fill_in_delivery(page)
    other_tab = page.context.new_page()
    other_tab.goto("/")
    press(other_tab, "Sign out")
    press(page, "Place order")
    page.get_by_label("Username").fill("abel")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    press(page, "Send it now")
    assert ("1 Mill Lane" in text(page), ordered()) == (True, [{"p#0": 2}])


def test_an_order_sent_after_signing_in_from_another_tab_keeps_its_quantity(visit):
    page = visit("", PLENTY)
    page.get_by_label("Quantity").fill("3")
    sign_in(page.context.new_page(), "abel")
    press(page, "Order now")
    press(page, "Send it now")
    assert ("$29.97" in text(page), ordered()) == (True, [])
    press(page, "Place order")
    assert ordered() == [{"p#0": 3}]


def test_packing_slips_print_one_to_a_sheet(visit):
    for _ in range(3):
        place_order("U1", [Want("p#0", 1)])
    page = visit("admin", "/queue/")
    page.get_by_role("link", name="Tick all 3").click()
    press(page, "Packing slips")
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 3


def go_back_to_checkout(page):
    """Past whatever came after it, as holding the Back button does."""
    history = page.context.new_cdp_session(page)
    entries = history.send("Page.getNavigationHistory")["entries"]
    (*_, last) = (entry["id"] for entry in entries if "/checkout/" in entry["url"])
    with page.expect_event("load"):
        history.send("Page.navigateToHistoryEntry", {"entryId": last})


def test_back_to_the_checkout_is_no_error_page_and_keeps_the_address(visit):
    def address():
        return page.get_by_label("Address", exact=True).input_value()

    change_shop(ask_for_delivery=True)
    page = visit("abel", PLENTY)
    press(page, "Add to cart")
    press(page, "Continue to checkout")
    fill_in_delivery(page)
    page.get_by_role("link", name="Back to the cart").click()
    page.go_back()
    assert address() == "1 Mill Lane"

    page.get_by_label("Phone").fill("soon")
    assert press(page, "Place order") == 400
    page.get_by_role("link", name="Product 0").click()
    page.go_back()
    page.reload()
    assert address() == "1 Mill Lane"

    page.get_by_label("Phone").fill("555 0100")
    press(page, "Place order")
    page.go_back()
    assert ("already placed" in text(page), ordered()) == (True, [{"p#0": 1}])


def test_the_next_buyer_at_a_browser_cannot_go_back_to_the_last_one_s_checkout(visit):
    change_shop(ask_for_delivery=True)
    page = visit("abel", PLENTY)
    press(page, "Order now")
    fill_in_delivery(page)
    page.get_by_label("Phone").fill("soon")
    press(page, "Place order")
    press(page, "Sign out")
    sign_in(page, "nestor")
    go_back_to_checkout(page)
    assert ("no longer open" in text(page), "Mill Lane" in page.content()) == (True, False)
    page.goto(PLENTY)
    press(page, "Order now")
    assert page.get_by_label("Address", exact=True).input_value() == ""
