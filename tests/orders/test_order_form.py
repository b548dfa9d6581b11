from decimal import Decimal

import pytest

from catalog.models import products, users
from orders.models import orders
from tests.support.rows import at_once
from tests.support.shopping import total

LAST_UNIT, PLENTY = "/products/p%234/", "/products/p%230/"


def test_second_buyer_of_last_unit_is_told_it_sold_out(buyer, other_buyer):
    winner, loser = buyer.open(LAST_UNIT), other_buyer.open(LAST_UNIT)
    order = winner.press("Order now")
    assert order.url == f"/orders/{orders.of('U1').page().items[0].id}/"
    refused = loser.press("Order now")
    assert (refused.status, "Product 4 is sold out" in refused.text) == (409, True)
    again = winner.press("Order now")
    assert (again.url, "Nothing was ordered twice" in again.text) == (order.url, True)
    assert (len(orders.of("U1").page()), len(orders.of("U2").page())) == (1, 0)


def test_a_double_click_places_one_order(buyer):
    form = buyer.open(PLENTY).form("Order now", quantity=2)
    answers = at_once(*[lambda: buyer.client.post(*form)["Location"]] * 6)
    assert len(set(answers)) == len(orders.of("U1").page()) == 1
    assert products.get("p#0").quantity == 8


def test_too_few_left_offers_what_there_is(buyer):
    conflict = buyer.open(PLENTY).press("Order now", quantity=12)
    assert (conflict.status, "only 10 left" in conflict.text) == (409, True)
    assert "$99.90" in conflict.press("Order what is available").text


def test_a_new_price_is_shown_beside_the_old_and_accepted_with_one_click(buyer):
    page = buyer.open(PLENTY)
    products.update(products.get("p#0"), price=Decimal(12))
    conflict = page.press("Order now", quantity=2)
    assert (conflict.status, "from $9.99 to $12.00" in conflict.text) == (409, True)
    conflict.press("Order what is available")
    page.press("Order now", quantity=2)
    assert [order.total for order in orders.of("U1")] == [24]


def test_the_policy_setting_decides_what_a_moved_version_means(buyer, other_buyer, settings):
    first, second = buyer.open(PLENTY), buyer.open(PLENTY)
    other_buyer.open(PLENTY).press("Order now")
    assert "moved from 10 to 9" in first.press("Order now").text
    settings.TABLESTOCK_ORDER_POLICY = "strict"
    conflict = second.press("Order now")
    assert (conflict.status, "moved from 10 to 8" in conflict.text) == (409, True)
    assert conflict.press("Order what is available").url.startswith("/orders/")


def test_back_then_another_quantity_names_the_first_order_and_offers_a_second(buyer):
    page = buyer.open(PLENTY)
    first = page.press("Order now")
    conflict = page.press("Order now", quantity=3)
    assert (conflict.status, conflict.html.select_one("[role=alert] a")["href"]) == (409, first.url)
    assert products.get("p#0").quantity == 9
    assert conflict.press("Place a second order").url != first.url
    assert products.get("p#0").quantity == 6


@pytest.mark.parametrize("quantity", ["0", "-3", "1.5", "two", "", "9" * 5000, None])
def test_a_bad_quantity_is_refused_and_can_be_put_right(buyer, quantity):
    page = buyer.open(PLENTY).press("Order now", quantity=quantity)
    assert (page.status, "whole number" in page.text) == (400, True)
    page.press("Place order", quantity=2)
    assert products.get("p#0").quantity == 8


def test_a_forged_form_or_another_buyer_s_orders_nothing(buyer, other_buyer):
    _, theirs = other_buyer.open(PLENTY).form("Order now")
    for offer in ("forged", theirs["offer"], None):
        page = buyer.open(PLENTY).press("Order now", offer=offer)
        assert (page.status, "Nothing was ordered" in page.text) == (400, True)
    assert products.get("p#0").quantity == 10


def test_a_stranger_signs_up_and_comes_back_to_the_quantity_they_typed(stranger):
    sign_in = stranger.open(PLENTY).press("Order now", quantity=3)
    assert products.get("p#0").quantity == 10
    passwords = {"password1": "long enough 1", "password2": "long enough 1"}
    product = sign_in.follow("Create an account").press("Sign up", username="kim", **passwords)
    product.press("Order now")
    assert products.get("p#0").quantity == 7


def test_an_archived_buyer_is_told_why(buyer):
    users.update(users.get("U1"), archived=True)
    page = buyer.open(PLENTY).press("Order now")
    assert (page.status, "archived and cannot order" in page.text) == (409, True)


def test_prices_are_shown_in_the_shop_s_currency(stranger, settings):
    settings.TABLESTOCK_CURRENCY = "JPY"
    assert "¥10 " in stranger.open(PLENTY).text


def test_the_form_of_a_cancelled_order_says_that_nothing_new_was_ordered(buyer):
    product = buyer.open("/products/p%230/")
    product.press("Order now").follow("Cancel order").press("Cancel order")
    assert "was cancelled since. Nothing new was ordered" in product.press("Order now").text
    assert products.get("p#0").quantity == 10


def test_a_quantity_changed_beside_a_total_shows_the_new_one_first(buyer):
    conflict = buyer.open(PLENTY).press("Order now", quantity=12)
    review = conflict.press("Order what is available", quantity=2)
    assert (total(review), list(orders.of("U1"))) == ("$19.98", [])
    assert total(review.press("Place order")) == "$19.98"


def test_a_bad_quantity_stands_beside_no_total(buyer):
    assert "Total" not in buyer.open(PLENTY).press("Order now", quantity="two").text
