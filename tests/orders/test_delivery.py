from decimal import Decimal

import pytest

from accounts.operations import open_account
from accounts.signals import erasing
from catalog.models import User, products
from catalog.shop import change_shop
from orders.audit import audit_stock
from orders.models import Delivery, orders
from orders.operations import cancel_order, place_order
from orders.wants import Want
from tests.support.rows import all_rows
from tests.support.shopping import DETAILS, fill, total
from tests.support.visitors import Visitor, form_values

PLENTY = "/products/p%230/"
ZOE = Delivery("Zoë <b>Ash</b>", "1 Mill Lane, York", "01904 555 010", "", "Ring twice")


@pytest.fixture(autouse=True)
def delivering(shop):
    change_shop(ask_for_delivery=True)


def deliveries():
    return [order.delivery for order in orders.of("U1")]


def typed(page):
    values = form_values(page.html.main.form)
    return {name: values[name] for name in DETAILS}


def test_checkout_asks_only_when_the_shop_says_so(buyer):
    asked = buyer.open(PLENTY).press("Order now", quantity=2)
    assert (asked.status, total(asked), deliveries()) == (200, "$19.98", [])
    change_shop(ask_for_delivery=False)
    assert "Your order is placed" in buyer.open(PLENTY).press("Order now").text
    assert deliveries() == [None]


def test_details_are_kept_on_the_order_for_the_buyer_and_staff_alone(buyer, other_buyer, staff):
    page = fill(buyer, {"p#0": 1}).press("Continue to checkout").press("Place order", **DETAILS)
    assert deliveries() == [ZOE]
    seen = ["Zoë <b>Ash</b> 1 Mill" in it.open(page.url).text for it in (buyer, staff, other_buyer)]
    assert seen == [True, True, False]


def test_details_are_remembered_for_the_same_buyer(buyer, other_buyer):
    buyer.open(PLENTY).press("Order now").press("Place order", **DETAILS)
    again = buyer.open(PLENTY).press("Order now")
    assert typed(again) == DETAILS | {"delivery-note": ""}
    assert "no-store" in again.response["Cache-Control"]
    assert not any(typed(other_buyer.open(PLENTY).press("Order now")).values())


def test_an_order_to_collect_needs_no_address_and_keeps_none(buyer):
    collect = DETAILS | {"delivery-method": "collect"}
    page = buyer.open(PLENTY).press("Order now").press("Place order", **collect)
    assert (deliveries(), "To be collected" in page.text) == ([ZOE._replace(address="")], True)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("name", " ", "required"),
        ("address", "", "Enter the address, or choose to collect"),
        ("phone", "", "Enter a phone number or an e-mail address"),
        ("phone", "soon", "at least 5 digits"),
        ("email", "zoe@", "valid email"),
        ("note", "x" * 1001, "at most 1000 characters"),
    ],
)
def test_bad_details_order_nothing_and_stay_on_the_page(buyer, field, value, message):
    bad = DETAILS | {f"delivery-{field}": value}
    page = buyer.open(PLENTY).press("Order now").press("Place order", **bad)
    assert (page.status, message in page.text, deliveries()) == (400, True, [])
    assert typed(page) == {name: bad[name] for name in DETAILS}


def test_details_survive_a_bad_quantity_a_new_total_and_a_conflict(buyer):
    page = buyer.open(PLENTY).press("Order now").press("Place order", quantity="x", **DETAILS)
    page = page.press("Place order", quantity=2)
    products.update(products.get("p#0"), price=Decimal(12))
    page = page.press("Place order")
    assert (page.status, deliveries()) == (409, [])
    assert (total(page.press("Order what is available")), deliveries()) == ("$24.00", [ZOE])


def test_the_form_sent_again_with_another_address_says_that_it_was_not_taken(buyer):
    page = buyer.open(PLENTY).press("Order now")
    page.press("Place order", **DETAILS)
    again = page.press("Place order", **DETAILS | {"delivery-address": "Leeds"})
    assert ("keeps the delivery details that you gave" in again.text, deliveries()) == (True, [ZOE])


@pytest.mark.parametrize("url", [PLENTY, "/products/p%234/"])
def test_a_buyer_who_goes_back_and_orders_again_is_shown_their_order(buyer, url):
    product = buyer.open(url)
    product.press("Order now").press("Place order", **DETAILS)
    assert ("already placed" in product.press("Order now").text, deliveries()) == (True, [ZOE])


def test_erasing_a_buyer_takes_their_details_off_their_orders_and_leaves_the_figures():
    first, _ = (place_order("U1", [Want("p#0", 1)], delivery=ZOE).order for _ in "ab")
    theirs = place_order("U2", [Want("p#0", 1)], delivery=Delivery("Kit", phone="55501")).order
    cancel_order(first, by="zoe-ash")
    before = audit_stock()
    for _ in "ab":
        erasing.send(User, user_id="U1", username="zoe-ash")
    assert not any(trace in str(all_rows()) for trace in ("Zoë", "Mill Lane", "zoe-ash"))
    assert (audit_stock(), orders.get(*theirs.ids).delivery.name) == (before, "Kit")


def test_checkout_starts_without_the_last_note_and_with_the_account_s_present_address():
    place_order("U1", [Want("p#0", 1)], delivery=ZOE._replace(email="old@example.com"))
    buyer = Visitor(open_account("abel", None, user_id="U1", email="new@example.com"))
    values = form_values(buyer.open(PLENTY).press("Order now").html.main.form)
    assert (values["delivery-note"], values["delivery-email"]) == ("", "new@example.com")


def test_what_was_typed_is_there_after_reloading_and_after_going_back_to_the_cart(buyer):
    bad = DETAILS | {"delivery-phone": "soon"}
    page = fill(buyer, {"p#0": 1}).press("Continue to checkout").press("Place order", **bad)
    assert typed(buyer.open(page.url)) == bad
    assert typed(buyer.open("/cart/").press("Continue to checkout")) == bad


def test_a_checkout_that_is_opened_again_shows_today_s_price(buyer):
    page = buyer.open(PLENTY).press("Order now")
    products.update(products.get("p#0"), price=Decimal(12))
    assert total(buyer.open(page.url)) == "$12.00"


def test_the_next_buyer_gets_the_last_one_s_details_from_neither_page_nor_form(buyer, other_buyer):
    bad = DETAILS | {"delivery-phone": "soon"}
    page = buyer.open(PLENTY).press("Order now").press("Place order", **bad)
    url, sent = page.form("Place order")
    token = other_buyer.open(PLENTY).form("Order now")[1]["csrfmiddlewaretoken"]
    sent["csrfmiddlewaretoken"] = token
    seen = [other_buyer.post(url, sent), other_buyer.post(url, sent | {"quantity": "x"})]
    seen += [other_buyer.open(page.url), other_buyer.open(PLENTY).press("Order now")]
    assert not any("Mill Lane" in str(each.html) for each in seen)


def test_erasure_takes_the_details_of_a_checkout_that_is_open(buyer):
    buyer.open(PLENTY).press("Order now").press("Place order", **DETAILS | {"delivery-phone": "x"})
    assert "Mill Lane" in str(all_rows())
    erasing.send(User, user_id="U1", username="abel")
    assert "Mill Lane" not in str(all_rows())
