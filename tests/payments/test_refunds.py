"""Each refund goes back once, and the order says what Stripe says."""

from decimal import Decimal

import pytest

from catalog.shop import change_shop
from orders.operations import cancel_order, mark_paid_back, return_units, send_refunds, ship_order
from tablestock.tasks import run_due
from tests.payments.cards import paid, state
from tests.support.paying import stored
from tests.support.rows import at_once
from tests.support.stripe import FAULTS

REFUNDED, OWED = ("cancelled", "refunded"), ("cancelled", "paid")


@pytest.fixture
def order(shop, stripe):
    """Paid: 3 at 9.99."""
    order = paid(stripe, {"p#0": 3})
    run_due()
    return order


def return_one(order):
    order = ship_order(order, by="kim") if stored(order).status == "placed" else stored(order)
    return return_units(order, {"p#0": 1}, by="kim", restock=True)


def cancel(order):
    return cancel_order(order, by="kim")


@pytest.mark.parametrize("hours", [1, 25])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_refund_goes_once_whatever_fails_and_however_late_the_next_try(
    stripe, order, later, fault, hours
):
    return_one(order)
    stripe.faults.extend([None, fault])
    run_due()
    assert stored(order).refund_pending == Decimal("9.99")
    later(hours=hours)
    run_due()
    if (fault, hours) == ("saved 500", 1):
        assert stripe.refunded() == []
        later(hours=25)
        run_due()
    assert (stripe.refunded(), stored(order).refunded) == ([999], Decimal("9.99"))
    assert state(order) == ("shipped", "part refunded")


@pytest.mark.parametrize(("give_back", "sent"), [(return_one, 999), (cancel, 2997)])
def test_a_refund_that_stripe_completes_after_its_own_fault_goes_once(
    stripe, order, later, give_back, sent
):
    give_back(order)
    stripe.faults.extend([None, "saved 500"])
    run_due()
    later(hours=1)
    run_due()
    # Only the whole payment is safe to ask for under another key.
    assert stripe.refunded() == ([sent] if give_back is cancel else [])
    stripe.finish_failed()
    later(hours=25)
    run_due()
    assert (stripe.refunded(), stored(order).refunded) == ([sent], Decimal(sent) / 100)


def test_processes_that_send_one_refund_at_once_send_it_once(stripe, order):
    order = return_one(order)
    assert at_once(*[lambda: send_refunds(order)] * 4) == [None] * 4
    stripe.deliver()
    assert (stripe.refunded(), stored(order).refunded) == ([999], Decimal("9.99"))


@pytest.mark.parametrize("webhook", [True, False])
def test_a_pending_refund_is_not_done_until_stripe_has_sent_it(stripe, order, later, webhook):
    stripe.refund_status = "pending"
    cancel_order(order, by="kim")
    run_due()
    stripe.deliver()
    assert state(order) == OWED
    stripe.end_refund(stripe.refunds[0], "succeeded")
    later(minutes=1)
    stripe.deliver() if webhook else run_due()
    assert (state(order), stripe.refunded()) == (REFUNDED, [2997])


def test_a_pending_refund_holds_up_no_later_one(stripe, order):
    stripe.refund_status = "pending"
    return_one(order)
    run_due()
    stripe.refund_status = "succeeded"
    return_one(order)
    run_due()
    assert [it["status"] for it in stripe.refunds] == ["pending", "succeeded"]
    assert stored(order).refunded == stored(order).refund_pending == Decimal("9.99")


@pytest.mark.parametrize("status", ["succeeded", "pending", "disputed"])
def test_a_refund_that_fails_is_owed_until_staff_pay_it_back(
    stripe, order, staff, postbox, later, status
):
    change_shop(orders_email="shop@example.com")
    stripe.refund_status = status
    cancel_order(order, by="kim")
    run_due()
    for refund in stripe.refunds:
        stripe.end_refund(refund, "failed")
    events = list(stripe.events)
    stripe.deliver()
    later(minutes=1)
    run_due()
    assert state(order) == OWED
    to_shop = [it["Subject"] for it in postbox.received if it["To"] == "shop@example.com"]
    assert to_shop.count(f"A refund for order {order} has failed") == 1
    assert "could not refund $29.97" in staff.open("/tasks/").text
    page = staff.open(order.buyer_url)
    page.press("I have paid it back myself")
    page.press("I have paid it back myself")
    stripe.events = events
    stripe.deliver()
    assert (state(order), stripe.refunded()) == (REFUNDED, [])


def test_a_failed_refund_can_be_made_again_in_the_dashboard(stripe, order):
    cancel_order(order, by="kim")
    run_due()
    stripe.end_refund(stripe.refunds[0], "failed")
    stripe.refund_in_dashboard(order.payments[0].id, 2997)
    stripe.deliver()
    assert (state(order), stored(order).refund_pending) == (REFUNDED, 0)


def test_a_refund_in_the_dashboard_shows_on_the_order_and_in_the_report(stripe, order, staff):
    stripe.refund_in_dashboard(order.payments[0].id, 500)
    stripe.events *= 2
    stripe.deliver()
    assert (state(order), stored(order).refunded) == (("placed", "part refunded"), 5)
    assert "Refunded in Stripe without a return $5.00" in staff.open("/reports/").text


@pytest.mark.parametrize("told", ["before", "never", "during the call"])
@pytest.mark.parametrize(("by_hand", "sent"), [(500, [500, 2497]), (2997, [2997])])
def test_what_was_refunded_in_the_dashboard_is_not_refunded_again(
    stripe, order, later, told, by_hand, sent
):
    def refund():
        stripe.refund_in_dashboard(order.payments[0].id, by_hand)

    stripe.faults.extend([None, refund]) if told == "during the call" else refund()
    if told == "before":
        stripe.deliver()
    cancel_order(order, by="kim")
    run_due()
    later(minutes=1)
    assert (not run_due().waiting["orders.tasks.refund"], stripe.refunded()) == (True, sent)
    assert (state(order), stored(order).refunded) == (REFUNDED, order.total)


def test_a_return_that_was_refunded_in_the_dashboard_first_sends_nothing_more(stripe, order):
    stripe.refund_in_dashboard(order.payments[0].id, 999)
    return_one(order)
    run_due()
    assert (stripe.refunded(), state(order)) == ([999], ("shipped", "part refunded"))


def test_a_refund_waits_while_cards_are_turned_off(stripe, order, settings):
    settings.TABLESTOCK_STRIPE_KEY = settings.TABLESTOCK_STRIPE_WEBHOOK_SECRET = ""
    cancel_order(order, by="kim")
    assert ("turned off" in run_due().last_problem, state(order)) == (True, OWED)


def test_a_refund_that_staff_paid_back_and_also_made_in_the_dashboard_shows_twice(stripe, order):
    stripe.refund_status = "failed"
    cancel_order(order, by="kim")
    run_due()
    mark_paid_back(stored(order), by="kim")
    stripe.refund_status = "succeeded"
    stripe.refund_in_dashboard(order.payments[0].id, 2997)
    assert set(stripe.deliver()) == {200}
    assert (state(order), stored(order).refunded) == (REFUNDED, 2 * order.total)
