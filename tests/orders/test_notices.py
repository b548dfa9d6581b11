import pytest

from accounts.operations import erase_user, open_account
from catalog.shop import change_shop
from orders.conflicts import OrderConflict
from orders.models import Delivery
from orders.operations import (
    cancel_order,
    place_order,
    record_payment,
    return_units,
    set_tracking,
    ship_order,
)
from orders.states import MOVES
from orders.wants import Want
from tablestock import Conflict
from tests.support.mail import unsent
from tests.support.paying import ZOE, order_of, stored
from tests.support.rows import all_rows, put_own_row


@pytest.fixture(autouse=True)
def abel(shop):
    open_account("abel", None, user_id="U1", email="abel@example.com")


def test_the_buyer_is_told_of_each_step_once(postbox):
    change_shop(name="Ash & Elm")
    first, second = (
        place_order("U1", [Want("p#0", 2)], order_id=id, delivery=Delivery("Zoë", "York")).order
        for id in "AB"
    )
    place_order("U1", [Want("p#0", 2)], order_id="A")
    ship_order(first, by="admin")
    cancel_order(second, by="abel")
    with pytest.raises(Conflict):
        cancel_order(first, by="abel")
    sent = postbox.deliver()
    steps = [(first, "placed"), (second, "placed"), (first, "shipped"), (second, "cancelled")]
    subjects = [f"Your order {order} at Ash & Elm is {step}" for order, step in steps]
    assert sorted(mail["Subject"] for mail in sent) == sorted(subjects)
    assert {mail["To"] for mail in sent} == {"abel@example.com"}
    text = next(mail for mail in sent if mail["Subject"] == subjects[0]).get_content()
    parts = ("2 × Product 0: $19.98", "Zoë", "York", "https://shop.example/orders/A/")
    assert all(part in text for part in parts)


def test_the_shop_s_mail_has_the_address_and_the_buyer_s_note(postbox):
    change_shop(orders_email="shop@example.com")
    place_order("U1", [Want("p#0", 2)], delivery=ZOE._replace(note="It is a present"))
    (text,) = (mail.get_content() for mail in postbox.deliver() if mail["To"] == "shop@example.com")
    assert all(part in text for part in ("2 × Product 0", "1 Mill Lane, York", "It is a present"))


def test_a_refused_order_sends_nothing(postbox):
    with pytest.raises(OrderConflict):
        place_order("U1", [Want("p#0", 99)])
    assert postbox.deliver() == []


def test_a_buyer_whose_account_has_no_address_is_told_at_the_one_for_the_delivery(postbox):
    place_order("U2", [Want("p#0", 1)])
    place_order("U2", [Want("p#0", 1)], delivery=Delivery("Kit", email="kit@example.com"))
    assert [mail["To"] for mail in postbox.deliver()] == ["kit@example.com"]


def test_with_mail_off_none_is_stored():
    ship_order(place_order("U1", [Want("p#0", 1)]).order, by="admin")
    assert unsent("U1") == []


@pytest.mark.parametrize("close", [ship_order, cancel_order])
def test_90_products_fit_with_a_reference_delivery_details_and_mail(postbox, close):
    for number in range(90):
        put_own_row("PRODUCT", str(number), price=1, quantity=1)
    wants = [Want(str(number), 1) for number in range(90)]
    close(place_order("U1", wants, reference="R", delivery=Delivery("Zoë")).order, by="admin")
    assert ["Total: $90.00" in mail.get_content() for mail in postbox.deliver()] == [True, True]


def test_mail_goes_to_the_address_typed_at_checkout(postbox):
    place_order("U1", [Want("p#0", 1)], delivery=Delivery("Kit", email="kit@example.com"))
    assert [mail["To"] for mail in postbox.deliver()] == ["kit@example.com"]


def test_a_shipment_that_was_under_way_at_an_erasure_stores_and_mails_no_address(postbox):
    order = place_order("U1", [Want("p#0", 1)], delivery=ZOE).order
    erase_user("U1", by=open_account("admin", None, staff=True))
    assert ship_order(order, by="admin").status == "shipped"
    assert ("Mill Lane" in str(all_rows()), postbox.deliver()) == (False, [])


def test_each_move_that_tells_the_buyer_has_its_mail(postbox, provider, later):
    kept, late = (order_of({"p#0": 2}) for _ in "ab")
    kept = ship_order(record_payment(kept, "pay-1", kept.total), by="admin")
    return_units(set_tracking(kept, "RR1", by="admin"), {"p#0": 1}, by="admin", restock=True)
    later(minutes=31)
    sent = postbox.deliver()
    cancel_order(record_payment(late, "pay-2", late.total), by="admin")
    sent += postbox.deliver()
    told = [event for order in (kept, late) for event in stored(order).history]
    assert {event.move for event in told} == {move for move in MOVES.values() if move.tells_buyer}
    assert len(sent) == len(told)
