"""Ways to pay, orders that expire, and money that comes late or twice."""

from decimal import Decimal
from functools import partial

import pytest

from catalog import stock
from catalog.models import products, users
from catalog.shop import change_shop
from orders.conflicts import MoveRefused, TooManyUnpaid
from orders.models import Order, orders
from orders.operations import (
    cancel_order,
    mark_paid,
    record_payment,
    return_units,
    send_refunds,
    ship_order,
    ship_orders,
)
from tablestock import Invalid
from tablestock.tasks import run_due
from tests.support.paying import order_of, stored
from tests.support.rows import at_once
from tests.support.shopping import fill
from tests.support.stock import buy, levels

LAST = {"p#4": 1}


@pytest.fixture(autouse=True)
def transfers(shop):
    change_shop(pay_by_transfer=True, transfer_instructions="IBAN GB00 1234", transfer_days=3)


def state(order):
    order = stored(order)
    return order.status, order.payment


def test_a_transfer_is_asked_for_with_the_number_as_its_reference_and_marked_by_staff(buyer, staff):
    page = fill(buyer, {"p#0": 2}).press("Place order")
    (order,) = orders.of("U1")
    assert all(it in page.text for it in ("Please pay $19.98", "IBAN", f"Give {order} as"))
    question = staff.open(page.url).follow("Mark as paid")
    assert "The order is paid" in question.press("Mark as paid").text
    assert "no payment due" in question.press("Mark as paid").text
    assert (state(order), stored(order).paid) == (("placed", "paid"), Decimal("19.98"))
    assert "IBAN" not in buyer.open(page.url).text


def test_the_buyer_chooses_among_several_ways(buyer):
    change_shop(pay_on_delivery=True)
    page = buyer.open("/products/p%230/").press("Order now")
    assert list(orders.of("U1")) == []
    page.press("Place order", way="on_delivery")
    assert [(it.way, it.payment, it.due_at) for it in orders.of("U1")] == [
        ("on_delivery", "due", None)
    ]


def test_shipping_an_order_that_awaits_payment_asks_first(staff, later):
    order = order_of(LAST)
    assert ship_orders([order], by="kim").unpaid == [order]
    question = staff.open(order.buyer_url).press("Ship order", tracking="RR1")
    assert ("before it is paid?" in question.text, state(order)) == (True, ("placed", "due"))
    question.press("Ship it unpaid")
    later(days=4)
    run_due()
    assert (state(order), stored(order).tracking) == (("shipped", "due"), "RR1")


def test_an_order_to_be_paid_on_delivery_ships_unasked_and_never_expires(later):
    change_shop(pay_on_delivery=True)
    order = order_of(LAST, way="on_delivery")
    later(days=60)
    run_due()
    assert mark_paid(ship_order(order, by="kim"), by="kim").payment == "paid"


def test_an_overdue_order_gives_back_its_units_and_limit_and_tells_the_buyer(postbox, later):
    stock.start_drop(products.get("p#0"), limit=2)
    late, paid = order_of({"p#0": 2}), mark_paid(order_of(LAST), by="kim")
    assert any("IBAN" in mail.get_content() for mail in postbox.deliver())
    later(days=2)
    assert postbox.deliver() == []
    later(days=4)
    (mail,) = postbox.deliver()
    assert (mail["To"], "was not paid" in mail["Subject"]) == ("zoe@example.com", True)
    assert (state(late), state(paid)) == (("cancelled", ""), ("placed", "paid"))
    assert (levels("p#0"), stock.allowance(products.get("p#0"), "U1")) == ((10, 0, 10, 0), 2)


def test_a_burst_from_one_buyer_holds_only_three_unpaid_orders():
    results = at_once(*[partial(order_of, {"p#0": 1})] * 8)
    assert sum(isinstance(result, TooManyUnpaid) for result in results) == 5
    first, second, _ = orders.of("U1")
    mark_paid(first, by="kim")
    cancel_order(second, by="kim")
    results = at_once(*[partial(order_of, {"p#0": 1})] * 3)
    assert sum(isinstance(result, Order) for result in results) == 2
    assert order_of({"p#0": 1}, clerk="kim").payment == "due"


def test_one_address_holds_only_so_many_whoever_orders(monkeypatch, buyer, other_buyer):
    monkeypatch.setattr("orders.operations.placement.UNPAID_AT_ADDRESS", 1)
    page = buyer.open("/products/p%230/")
    page.press("Order now")
    assert "already placed" in page.press("Order now").text
    refusal = other_buyer.open("/products/p%230/").press("Order now")
    assert (refusal.status, "from your network" in refusal.text) == (409, True)
    assert order_of({"p#0": 1}, "U2", address="10.0.0.2").payment == "due"


def test_only_staff_cancel_what_they_must_pay_back_by_hand(buyer, staff):
    order = order_of(LAST)
    question = buyer.open(order.buyer_url).follow("Cancel order")
    mark_paid(order, by="kim")
    assert (question.press("Cancel order").status, state(order)) == (409, ("placed", "paid"))
    page = staff.open(order.buyer_url).follow("Cancel order").press("Cancel order")
    assert ("Pay it back yourself" in page.text, state(order)) == (True, ("cancelled", "refunded"))


def test_a_late_transfer_takes_the_units_again_at_the_price_that_was_paid():
    order = cancel_order(order_of({"p#0": 2}), by="kim")
    products.update(products.get("p#0"), price=Decimal(50))
    order = mark_paid(order, by="kim")
    assert (state(order), order.paid) == (("placed", "paid"), Decimal("19.98"))
    ship_order(order, by="kim")
    assert levels("p#0") == (8, 0, 8, 0)


@pytest.mark.parametrize(
    "meanwhile",
    [lambda: buy("p#4", buyer="U2"), lambda: users.update(users.get("U1"), archived=True)],
)
def test_late_money_is_refunded_once_if_the_order_cannot_stand_again(provider, meanwhile):
    order = cancel_order(order_of(LAST), by="kim")
    meanwhile()
    at_once(*[partial(record_payment, order, "pay-1", order.total)] * 4)
    at_once(*[partial(send_refunds, stored(order))] * 3)
    run_due()
    assert list(provider.refunds.values()) == [("pay-1", order.total)]
    assert (state(order), stored(order).refunded) == (("cancelled", "refunded"), order.total)


def test_a_second_payment_goes_back_and_returns_are_refunded_from_the_first(provider):
    order = order_of({"p#0": 2})
    for id in ("pay-1", "pay-2", "pay-1"):
        record_payment(order, id, order.total)
    run_due()
    assert state(order) == ("placed", "paid")
    return_units(ship_order(order, by="kim"), {"p#0": 1}, by="kim", restock=True)
    run_due()
    assert list(provider.refunds.values()) == [("pay-2", order.total), ("pay-1", Decimal("9.99"))]
    assert state(order) == ("shipped", "part refunded")


def test_another_amount_marks_nothing_as_paid(provider):
    order = order_of(LAST)
    with pytest.raises(Invalid):
        record_payment(order, "pay-1", order.total - 1)
    assert state(order) == ("placed", "due")


def test_a_payment_that_nobody_told_of_is_found_before_the_units_are_released(provider, later):
    order = order_of(LAST)
    provider.taken[order.id] = "pay-1"
    later(minutes=31)
    run_due()
    assert [event.kind for event in stored(order).history] == ["placed", "paid"]
    with pytest.raises(MoveRefused):
        mark_paid(order, by="kim")


def test_a_provider_that_stays_down_holds_the_units_for_an_hour_and_loses_no_payment(
    provider, later
):
    order = order_of(LAST)
    provider.taken[order.id], provider.down = "pay-1", True
    later(minutes=31)
    run_due()
    assert state(order) == ("placed", "due")
    later(hours=2)
    run_due()
    assert state(order) == ("cancelled", "")
    provider.down = False
    later(hours=4)
    run_due()
    assert (state(order), levels("p#4")) == (("placed", "paid"), (1, 1, 0, 0))


def test_the_only_way_to_pay_leads_to_its_page_or_offers_to_try_again(provider, buyer):
    change_shop(pay_by_transfer=False)
    assert "?pay=" in buyer.open("/products/p%230/").press("Order now").url
    provider.down = True
    page = buyer.open("/products/p%230/").press("Order now")
    assert "does not answer. Your order is kept" in page.text
    assert page.follow("Cancel order").press("Cancel order").status == 503
    provider.down = False
    assert "?pay=" in page.press("Pay now").url


def test_an_order_that_costs_nothing_asks_for_nothing():
    products.update(products.get("p#0"), price=Decimal(0))
    assert state(order_of({"p#0": 1})) == ("placed", "")
