"""A form outlives the sign-in that it was opened under."""

import pytest

from accounts.operations import open_account
from catalog.shop import change_shop
from orders.models import orders
from tests.support.shopping import DETAILS, fill, held, total
from tests.support.visitors import Visitor

PASSWORD = "his password"


@pytest.fixture
def abel(shop):
    return Visitor(open_account("abel", PASSWORD, user_id="U1"))


def sign_in(page):
    return page.press("Sign in", username="abel", password=PASSWORD)


def test_an_order_sent_after_the_session_ended_keeps_its_details(abel):
    change_shop(ask_for_delivery=True)
    page = fill(abel, {"p#0": 2}).press("Continue to checkout")
    abel.client.session.delete()
    sign_in(page.press("Place order", **DETAILS)).press("Send it now")
    (order,) = orders.of("U1")
    assert (order.quantities, order.delivery.note, held(abel)) == ({"p#0": 2}, "Ring twice", [])


@pytest.mark.parametrize(("button", "left"), [("Update quantities", [1, 3]), ("Remove", [3])])
def test_a_cart_changed_after_the_session_ended_comes_back_changed(abel, button, left):
    cart = fill(abel, {"p#0": 1, "p#1": 1})
    abel.client.session.delete()
    sign_in(cart.press(button, **{"quantity-1": 3})).press("Send it now")
    assert held(abel) == left


def test_a_stranger_s_form_sent_after_signing_in_from_another_tab_is_confirmed(abel, stranger):
    page = stranger.open("/products/p%230/")
    sign_in(stranger.open("/accounts/login/"))
    review = page.press("Order now", quantity=3).press("Send it now")
    assert (total(review), list(orders.of("U1"))) == ("$29.97", [])
    review.press("Place order")
    assert [order.quantities for order in orders.of("U1")] == [{"p#0": 3}]


def test_two_buyers_who_send_one_form_get_an_order_each(buyer, other_buyer):
    page = buyer.open("/products/p%230/")
    page.press("Order now")
    offer = page.form("Order now")[1]["offer"]
    other_buyer.open("/products/p%230/").press("Order now", offer=offer).press("Place order")
    (first,), (second,) = orders.of("U1"), orders.of("U2")
    assert first.id != second.id


def test_a_stranger_s_cart_that_another_tab_ordered_after_signing_in_says_so(abel, stranger):
    cart = fill(stranger, {"p#0": 1})
    sign_in(cart.press("Sign in to place the order")).press("Place order")
    page = cart.press("Sign in to place the order").press("Send it now")
    assert (page.status, "This cart already placed an order" in page.text) == (409, True)
