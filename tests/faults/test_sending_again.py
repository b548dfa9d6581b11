"""Recognising a form that is sent again must not mistake another form for it."""

from orders.operations import place_order
from orders.wants import Want
from tablestock.auth import accounts
from tests.support import faults
from tests.support.journeys import import_a_list
from tests.support.visitors import Visitor
from tests.support.walking import PASSWORD, People, form, quantities, stock


def sign_up_form(visitor, password=PASSWORD):
    typed = {"username": "carol", "password1": password, "password2": password}
    return form(visitor, "/accounts/signup/", "Sign up", **typed)


def test_sign_up_from_another_browser_is_no_way_to_try_a_password():
    sign_up_form(Visitor()).send()
    assert sign_up_form(Visitor()).send().status == 409


def test_sign_up_sent_again_with_another_password_signs_nobody_in():
    visitor = Visitor()
    first, second = sign_up_form(visitor), sign_up_form(visitor, "another password")
    cookie = visitor.client.cookies["csrftoken"].value
    first.send()
    stored = accounts.get("carol").password
    # As if the first reply had never reached the browser.
    visitor.client.cookies.clear()
    visitor.client.cookies["csrftoken"] = cookie
    assert second.send().status == 409
    assert accounts.get("carol").password == stored


def test_import_confirmed_again_after_a_503_leaves_later_sales_alone(wire, shop):
    confirming = next(import_a_list(People()))
    # The products are stored, but not the session's note of that.
    with wire.inject(faults.always(faults.timeout, "UpdateItem")):
        refusal = confirming.send()
    place_order("U1", [Want("tea", 7), Want("p#0", 5)])
    assert "Imported" in refusal.press("Send it again").text
    assert stock("tea", "p#0") == [0, 25]


def test_product_page_opened_again_adds_again(buyer):
    for _ in range(2):
        page = buyer.open("/products/p%230/").press("Add to cart")
    assert quantities(page) == ["2"]


def test_same_form_adds_again_once_the_line_was_removed(buyer):
    adding = form(buyer, "/products/p%230/", "Add to cart")
    adding.send().press("Remove")
    assert quantities(adding.send()) == ["1"]
