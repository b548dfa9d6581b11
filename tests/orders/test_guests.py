"""Orders for people who are not signed in: a guest's own, and those that staff take by phone."""

import pytest

from accounts.operations import erase_user, open_account
from catalog import stock
from catalog.models import products, users
from catalog.shop import change_shop
from orders.models import Order
from orders.operations import ship_orders
from tablestock import scan
from tablestock.auth import accounts
from tests.support.rows import all_rows, at_once
from tests.support.shopping import DETAILS, fill, held
from tests.support.visitors import Visitor

PLENTY = "/products/p%230/"
GUEST = DETAILS | {"delivery-email": "zoe@example.com"}


@pytest.fixture(autouse=True)
def welcoming(shop):
    change_shop(allow_guests=True)


def placed():
    return list(scan(Order))


def checkout(visitor):
    return visitor.open(PLENTY).press("Order now")


def test_a_guest_orders_with_an_address_and_follows_the_order_by_its_link(stranger, postbox):
    page = fill(stranger, {"p#0": 2}).press("Continue to checkout")
    assert (page.press("Place order", **DETAILS).status, placed()) == (400, [])
    page = page.press("Place order", **GUEST)
    (mail,) = postbox.deliver()
    assert (mail["To"], page.url in mail.get_content(), held(stranger)) == (
        "zoe@example.com",
        True,
        [],
    )
    elsewhere = Visitor().open(page.url)
    assert "Mill Lane" in elsewhere.follow("Receipt").text
    assert "The order is cancelled" in elsewhere.follow("Cancel order").press("Cancel order").text


def test_only_the_whole_link_opens_a_guest_s_order(stranger, buyer):
    first, second = (checkout(stranger).press("Place order", **GUEST).url for _ in "ab")
    path, _, key = first.partition("?")
    wrong = [first[:-1], first.rpartition(".")[0] + ".", f"{second.partition('?')[0]}?{key}"]
    wrong += [f"{path}?key=.", f"{path}?key={'x' * 2000}"]
    assert [stranger.open(url).status for url in wrong] == [404] * 4 + [400]
    assert ("/login/" in stranger.open(path).url, buyer.open(path).status) == (True, 404)
    own = checkout(buyer).url
    assert stranger.open(f"{own}?key=U1.").status == 404


def test_a_guest_s_form_places_one_order_however_it_is_sent_again(stranger):
    page = checkout(stranger)
    form = page.form("Place order", **GUEST)
    at_once(*[lambda: stranger.client.post(*form)] * 4)
    again = page.press("Place order", **GUEST | {"delivery-email": "kit@example.com"})
    assert (len(placed()), "already placed" in again.text) == (1, True)
    assert stranger.open(page.url).url == again.url


def test_the_next_guest_at_a_browser_starts_with_an_empty_form(stranger):
    checkout(stranger).press("Place order", **DETAILS)
    assert "Mill Lane" not in checkout(stranger).text
    checkout(stranger).press("Place order", **GUEST)
    assert "Mill Lane" not in checkout(stranger).text


def test_a_shop_that_stops_taking_guests_asks_them_to_sign_in(stranger):
    page = checkout(stranger)
    change_shop(allow_guests=False)
    assert ("/login/" in page.press("Place order", **GUEST).url, placed()) == (True, [])


def test_a_drop_with_a_limit_needs_an_account_even_if_it_began_during_checkout(stranger):
    page = checkout(stranger)
    stock.start_drop(products.get("p#0"), limit=2)
    assert "needs an account" in page.press("Place order", **GUEST).text
    assert ("needs an account" in checkout(stranger).text, placed()) == (True, [])
    assert "Sign in to place the order" in fill(stranger, {"p#0": 1}).text


def test_a_guest_s_address_holds_only_three_orders_that_are_neither_paid_nor_shipped():
    change_shop(pay_on_delivery=True)
    pages = [checkout(Visitor()).press("Place order", **GUEST) for _ in range(4)]
    assert ([page.status for page in pages], len(placed())) == ([200, 200, 200, 409], 3)
    ship_orders(placed()[:1], by="kim")
    assert (pages[-1].press("Place order").status, len(placed())) == (200, 4)


def test_erasing_a_guest_leaves_nothing_of_them_and_closes_their_links(stranger, postbox):
    urls = [checkout(stranger).press("Place order", **GUEST).url for _ in "ab"]
    (guest_id,) = {order.parent_id for order in placed()}
    erase_user(guest_id, by=open_account("admin", None, staff=True))
    assert (postbox.deliver(), [stranger.open(url).status for url in urls]) == ([], [404, 404])
    assert not any(trace in str(all_rows()) for trace in ("Zoë", "Mill Lane", "zoe@"))


def test_erasing_reaches_checkouts_that_a_guest_or_a_clerk_left_open(staff):
    checkout(Visitor()).press("Place order", **GUEST)
    unfinished = {"delivery-address": "", "delivery-note": "Her gate sticks"}
    checkout(Visitor()).press("Place order", **GUEST | unfinished | {"delivery-name": "Z"})
    fill(staff, {"p#0": 1}).press("Order for a customer").press("Place order", **GUEST | unfinished)
    other = checkout(Visitor()).press("Place order", **{"delivery-name": "Kit Rowe"})
    assert str(all_rows()).count("Her gate sticks") == 2
    erase_user(placed()[0].parent_id, by=accounts.get("admin"))
    assert "Her gate sticks" not in str(all_rows())
    assert "Kit Rowe" in str(other.visitor.open(other.url).html)


def test_a_caller_is_found_by_an_address_that_only_one_account_has(staff):
    ann = open_account("ann", None, email="ann@example.com")
    for name in ("kim", "lee"):
        open_account(name, None, email="office@example.com")
    page = fill(staff, {"p#0": 1}).press("Order for a customer")
    page = page.press("Place order", customer="office@example.com", **DETAILS)
    assert (page.status, placed()) == (409, [])
    page.press("Place order", customer="Ann@example.com")
    assert [order.parent_id for order in placed()] == [ann.user_id]


def test_a_phone_order_is_the_customer_s_and_not_the_clerk_s(staff, buyer):
    page = fill(staff, {"p#0": 2}).press("Order for a customer")
    page = page.press("Place order", customer="nobody", **DETAILS)
    assert (page.status, "No customer has" in page.text, placed()) == (409, True, [])
    done = page.press("Place order", customer="abel")
    (order,) = placed()
    assert (order.parent_id, "by admin" in done.text, held(staff)) == ("U1", True, [])
    assert order.label in buyer.open("/orders/").text
    assert "already placed" in page.press("Place order", customer="").text
    assert "Mill Lane" not in fill(staff, {"p#0": 1}).press("Order for a customer").text


def test_a_phone_order_for_a_guest_needs_neither_an_address_to_mail_nor_the_setting(staff):
    change_shop(allow_guests=False)
    page = fill(staff, {"p#0": 1}).press("Order for a customer").press("Place order", **DETAILS)
    (order,) = placed()
    assert (users.get(order.parent_id).guest, order.buyer_url in page.text) == (True, True)


def test_a_double_click_on_a_phone_order_places_one(staff):
    form = fill(staff, {"p#0": 1}).press("Order for a customer").form("Place order", **DETAILS)
    at_once(*[lambda: staff.client.post(*form)] * 4)
    assert len(placed()) == 1
