"""Returns, corrections, notes, tracking numbers, and the history that shows them."""

from decimal import Decimal
from functools import partial

import pytest

from accounts.signals import erasing
from catalog import stock
from catalog.models import Product, User, products
from catalog.operations import add_product
from catalog.shop import change_shop
from orders.conflicts import MoveRefused
from orders.models import Order
from orders.operations import (
    add_note,
    cancel_order,
    mark_paid,
    return_units,
    ship_order,
    waiting_units,
)
from tablestock import Invalid
from tests.support.paying import POST, order_of, stored
from tests.support.rows import all_rows, at_once
from tests.support.stock import levels

TAKE_BACK = "Take back and refund"
CORRECT = "Correct the delivery details"


@pytest.fixture
def order(shop):
    change_shop(pay_by_transfer=True, delivery_options=(POST,))
    return mark_paid(order_of({"p#0": 3}), by="kim")


@pytest.fixture
def shipped(order):
    return ship_order(order, by="kim", tracking="RR 123")


@pytest.mark.parametrize(("restock", "left"), [("on", 9), (None, 7)])
def test_units_taken_back_are_refunded_and_go_on_the_shelf_if_staff_choose(
    shipped, staff, restock, left
):
    form = staff.open(shipped.buyer_url).follow(TAKE_BACK)
    sent = [form.press(TAKE_BACK, restock=restock, **{"units-0": 2}).text for _ in "ab"]
    assert ("$19.98 is recorded as refunded" in sent[0], "already recorded" in sent[1]) == (
        True,
        True,
    )
    order = stored(shipped)
    assert (order.payment, order.refunded) == ("part refunded", Decimal("19.98"))
    assert (order.kept.total, levels("p#0")) == (Decimal("14.49"), (left, 0, left, 0))


def test_everything_taken_back_with_the_delivery_charge_is_a_whole_refund(shipped):
    order = return_units(shipped, {"p#0": 3}, by="kim", restock=True, delivery=True)
    assert (order.payment, order.refunded) == ("refunded", order.total)


def test_of_two_return_forms_opened_together_one_counts(shipped, staff):
    first, second = (staff.open(shipped.buyer_url).follow(TAKE_BACK) for _ in "ab")
    first.press(TAKE_BACK, **{"units-0": 1})
    assert second.press(TAKE_BACK, **{"units-0": 2}).status == 409
    assert stored(shipped).returned == {"p#0": 1}


def test_racing_returns_take_back_no_more_than_was_sent(shipped):
    results = at_once(*[partial(return_units, shipped, {"p#0": 1}, by="kim", restock=True)] * 6)
    assert sum(isinstance(result, Order) for result in results) == 3
    assert (stored(shipped).refunded, levels("p#0")) == (Decimal("29.97"), (10, 0, 10, 0))


@pytest.mark.parametrize("units", [{"p#0": 4}, {"p#0": -1}, {"p#0": 0}, {"p#0": 1.0}, {"p#1": 1}])
def test_units_that_the_buyer_does_not_have_cannot_come_back(shipped, units):
    with pytest.raises(Invalid):
        return_units(shipped, units, by="kim", restock=True)
    assert stored(shipped).returns == ()


def test_only_a_shipped_order_can_be_taken_back(order):
    with pytest.raises(MoveRefused, match="is placed, so it cannot be returned"):
        return_units(order, {"p#0": 1}, by="kim", restock=True)


def test_a_return_from_an_unpaid_order_lowers_what_is_due(order):
    unpaid = ship_order(order_of({"p#0": 2}), by="kim", unpaid=True)
    unpaid = return_units(unpaid, {"p#0": 1}, by="kim", restock=True)
    assert (unpaid.refunds, mark_paid(unpaid, by="kim").paid) == ((), Decimal("14.49"))


def test_a_return_during_a_drop_goes_back_on_sale(shipped):
    stock.start_drop(products.get("p#0"))
    return_units(shipped, {"p#0": 1}, by="kim", restock=True)
    assert levels("p#0") == (8, 0, 8, 0)


def test_a_product_that_is_not_counted_is_sold_and_taken_back_with_no_write_to_it(shop, buyer):
    add_product(Product(id="print", name="Print", price=Decimal(5), uncounted=True), by="kim")
    assert (
        "Your order is placed"
        in buyer.open("/products/print/").press("Order now", quantity=500).text
    )
    version = products.get("print").version
    first, second = (order_of({"print": 2, "p#0": 1}) for _ in "ab")
    assert waiting_units(first) == {"p#0": 1}
    cancel_order(first, by="kim")
    return_units(ship_order(second, by="kim"), second.quantities, by="kim", restock=True)
    assert (products.get("print").version, levels("p#0")) == (version, (10, 0, 10, 0))


def test_a_corrected_address_is_the_one_mailed_and_a_stale_form_overwrites_nothing(
    postbox, order, staff
):
    first, second = (staff.open(order.buyer_url).follow(CORRECT) for _ in "ab")
    first.press("Save", **{"delivery-address": "2 New Road", "delivery-email": "z@example.com"})
    stale = second.press("Save", **{"delivery-phone": "01904 555 010"})
    assert (stale.status, "2 New Road" in stale.text, stored(order).delivery.phone) == (
        409,
        True,
        "",
    )
    ship_order(order, by="kim", tracking="RR 123")
    (mail,) = (mail for mail in postbox.deliver() if "shipped" in mail["Subject"])
    assert mail["To"] == "z@example.com"
    assert all(part in mail.get_content() for part in ("2 New Road", "RR 123"))


def test_the_history_shows_the_buyer_neither_notes_nor_names(shipped, buyer, staff):
    page = staff.open(shipped.buyer_url)
    for _ in "ab":
        page.press("Add note", note="Rang <twice>")
    page = page.press("Save the number", tracking="RR 456")
    kinds = [event.kind for event in stored(shipped).history]
    assert kinds == ["placed", "paid", "shipped", "noted", "tracked"]
    assert all(part in page.text for part in ("Rang <twice>", "by kim", "Paid: $34.47"))
    seen = buyer.open(shipped.buyer_url).text
    assert [part in seen for part in ("RR 456", "Rang", "kim")] == [True, False, False]


def test_a_full_history_takes_no_note_but_the_order_still_ships(order, monkeypatch):
    monkeypatch.setattr("orders.operations.events.MAX_EVENTS", 2)
    add_note(order, "One", by="kim")
    with pytest.raises(Invalid, match="history is full"):
        add_note(order, "Two", by="kim")
    assert ship_order(order, by="kim").status == "shipped"


def test_erasure_takes_notes_and_tracking_and_a_stale_correction_brings_nothing_back(
    shipped, staff
):
    add_note(shipped, "Zoë rang", by="kim")
    form = staff.open(shipped.buyer_url).follow(CORRECT)
    erasing.send(User, user_id="U1", username="abel")
    assert form.press("Save", **{"delivery-note": "Gate"}).status == 409
    assert not any(trace in str(all_rows()) for trace in ("Zoë", "Mill Lane", "RR 123", "zoe@"))
    assert stored(shipped).paid == Decimal("34.47")
