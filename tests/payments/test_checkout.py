"""Going to Stripe's page, coming back, and not coming back."""

from decimal import Decimal

import pytest

from catalog.models import products
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import cancel_order, mark_paid
from orders.ways import ProviderError
from payments import gateway
from tablestock import Invalid
from tablestock.tasks import run_due
from tests.payments.cards import started, state, submit
from tests.support.mail import SITE_URL
from tests.support.paying import POST, order_of, stored
from tests.support.rows import all_rows, at_once, put_own_row
from tests.support.shopping import fill
from tests.support.stock import buy
from tests.support.stripe import FAULTS, KEY, SECRET

pytestmark = pytest.mark.usefixtures("shop", "stripe")

LAST = {"p#4": 1}


def come_back(visitor, session):
    return visitor.open(session["success_url"].removeprefix(SITE_URL))


def test_placing_leads_to_stripe_and_the_return_marks_it_paid_without_a_webhook(stripe, buyer):
    cart = fill(buyer, {"p#0": 2})
    policy = cart.response["Content-Security-Policy"]
    assert f"form-action 'self' https://checkout.stripe.com {stripe.url};" in policy
    session = stripe.pay(submit(cart, "Place order"))
    assert (session["amount_total"], session["currency"]) == (1998, "usd")
    assert "Your order is paid" in come_back(buyer, session).text
    (order,) = orders.of("U1")
    assert (state(order), order.payments[0].id) == (("placed", "paid"), session["payment_intent"])
    assert not any(secret in str(all_rows()) for secret in (KEY, SECRET))


def test_opening_the_return_address_without_paying_pays_nothing(stripe, buyer):
    order, url = started()
    page = come_back(buyer, stripe.sessions_of(order)[0])
    assert ("not confirmed" in page.text, state(order)) == (True, ("placed", "due"))
    assert submit(page, "Pay now") == url


def test_pay_now_after_paying_charges_nothing_more(stripe, buyer):
    order, url = started()
    page = buyer.open(order.buyer_url)
    stripe.pay(url)
    assert submit(page, "Pay now") == order.buyer_url
    assert (state(order), len(stripe.sessions)) == (("placed", "paid"), 1)


@pytest.mark.parametrize("minutes", [0, 20])
@pytest.mark.parametrize("fault", FAULTS)
def test_when_stripe_fails_the_order_is_kept_and_pay_now_works(
    stripe, buyer, later, fault, minutes
):
    stripe.faults.append(fault)
    page = fill(buyer, {"p#0": 1}).press("Place order")
    assert "Your order is kept" in page.text
    later(minutes=minutes)
    assert "is paid" in come_back(buyer, stripe.pay(submit(page, "Pay now"))).text
    # A session whose making ended in an error is one that nobody was led to.
    assert len(stripe.sessions) == 1 + (fault == "saved 500 after")
    later(hours=1)
    (order,) = orders.of("U1")
    stripe.sessions_of(order)
    assert (set(stripe.deliver()), state(order)) == ({200}, ("placed", "paid"))


def test_a_double_click_makes_one_session(stripe, monkeypatch):
    monkeypatch.setattr(gateway, "_PAUSES", [0.01])
    order = order_of(LAST)
    stripe.faults.append("key in use")
    urls = at_once(*[lambda: order.way_to_pay.start(order)] * 4)
    assert urls == [session["url"] for session in stripe.sessions.values()] * 4


def test_an_order_cancelled_while_its_session_is_made_leads_nobody_to_it(stripe):
    order = order_of(LAST)
    stripe.faults.append(lambda: cancel_order(order, by="kim"))
    assert (order.way_to_pay.start(order), state(order)) == ("", ("cancelled", ""))


def test_the_session_is_expired_before_the_units_are_released(stripe, later):
    order, url = started(LAST)
    later(minutes=29)
    run_due()
    later(minutes=2)
    on_sale = []
    stripe.faults.extend([None, lambda: on_sale.append(products.get("p#4").quantity)])
    run_due()
    assert (on_sale, stripe.calls[-1].endswith("/expire"), stripe.pay(url)) == ([0], True, None)
    assert (state(order), products.get("p#4").quantity) == (("cancelled", ""), 1)


def test_a_payment_in_the_last_moment_keeps_its_units(stripe, later):
    order, url = started(LAST)
    later(minutes=31)
    stripe.faults.extend([None, lambda: stripe.pay(url)])
    run_due()
    assert (state(order), products.get("p#4").quantity) == (("placed", "paid"), 0)


@pytest.mark.parametrize("close", [cancel_order, mark_paid])
def test_cancelling_or_marking_as_paid_stops_the_card_payment_first(stripe, close):
    order, url = started()
    stripe.faults.append("unavailable")
    with pytest.raises(ProviderError):
        close(order, by="kim")
    assert (state(order), order.way_to_pay.start(order)) == (("placed", "due"), url)
    closed = close(order, by="kim")
    assert (stripe.pay(url), stripe.deliver(), stored(order)) == (None, [200], closed)
    assert stored(order).history == closed.history


def test_marking_as_paid_what_the_card_has_just_paid_counts_it_once(stripe, staff):
    order, url = started()
    question = staff.open(order.buyer_url).follow("Mark as paid")
    stripe.pay(url)
    assert "paid meanwhile" in question.press("Mark as paid").text
    assert stored(order).paid == order.total


@pytest.mark.parametrize(
    ("resold", "outcome", "refunded"),
    [(False, ("placed", "paid"), []), (True, ("cancelled", "refunded"), [1])],
)
def test_a_completed_session_is_paid_only_when_the_money_comes(
    stripe, later, resold, outcome, refunded
):
    order, url = started(LAST)
    session = stripe.pay(url, delayed=True)
    assert (stripe.deliver(), state(order)) == ([200], ("placed", "due"))
    later(minutes=31)
    run_due()
    assert state(order) == ("cancelled", "")
    if resold:
        _, url = started(LAST, buyer="U2")
        stripe.pay(url)
    stripe.confirm_delayed(session)
    later(minutes=1)
    run_due()
    assert state(order) == outcome
    assert stripe.refunded() == [session["amount_total"] * n for n in refunded]


def test_a_payment_during_an_outage_with_no_webhook_is_refunded_if_its_unit_is_gone(stripe, later):
    order, url = started(LAST)
    session = stripe.pay(url)
    later(hours=2)
    stripe.faults.append("unavailable")
    run_due()
    buy("p#4", buyer="U2")
    later(minutes=1)
    run_due()
    assert (stored(order).payment, stripe.refunded()) == ("refunded", [session["amount_total"]])


@pytest.mark.parametrize(
    ("currency", "price", "units"),
    [
        ("JPY", "1200", 1200),
        ("ISK", "500", 50000),
        ("UGX", "5000", 500000),
        ("HUF", "990", 99000),
        ("KWD", "1.25", 1250),
        ("GBP", "0.30", 30),
    ],
)
def test_amounts_are_in_stripe_s_own_units(stripe, settings, currency, price, units):
    settings.TABLESTOCK_CURRENCY = currency
    put_own_row("PRODUCT", "tea", price=Decimal(price), quantity=1)
    order, url = started({"tea": 1})
    assert stripe.pay(url)["amount_total"] == units
    cancel_order(order, by="kim")
    run_due()
    assert (stripe.refunded(), stored(order).refunded) == ([units], Decimal(price))


@pytest.mark.parametrize(
    ("currency", "price", "why"),
    [("USD", "0.49", r"at least \$0.50"), ("JPY", "49", "at least ¥50"), ("KWD", "1.255", "in 0")],
)
def test_a_total_that_stripe_would_refuse_holds_no_stock(settings, currency, price, why):
    settings.TABLESTOCK_CURRENCY = currency
    put_own_row("PRODUCT", "tea", price=Decimal(price), quantity=1)
    with pytest.raises(Invalid, match=why):
        order_of({"tea": 1})
    assert products.get("tea").quantity == 1


def test_a_buyer_below_the_least_charge_is_told_and_can_pay_in_another_way(buyer):
    change_shop(pay_on_delivery=True)
    put_own_row("PRODUCT", "pin", price=Decimal("0.20"), quantity=1)
    page = buyer.open("/products/pin/").press("Order now").press("Place order", way="card")
    assert "at least $0.50" in page.text
    assert "order is placed" in page.press("Place order", way="on_delivery").text


def test_90_products_fit_with_everything_on_even_when_paid_late(stripe, postbox, later):
    change_shop(tax_rate=Decimal(20), delivery_options=(POST,), orders_email="shop@example.com")
    ids = [str(number) for number in range(90)]
    for id in ids:
        put_own_row("PRODUCT", id, price=1, quantity=1)
    order, url = started(dict.fromkeys(ids, 1), address="10.0.0.1")
    session = stripe.pay(url, delayed=True)
    later(minutes=31)
    run_due()
    assert state(order) == ("cancelled", "")
    stripe.confirm_delayed(session)
    stripe.deliver()
    assert state(order) == ("placed", "paid")
    cancel_order(order, by="kim")
    run_due()
    assert (state(order), stripe.refunded()) == (("cancelled", "refunded"), [10800])


def test_a_wrong_key_is_named_as_the_cause_but_never_shown(settings, buyer, caplog):
    settings.TABLESTOCK_STRIPE_KEY = "sk_test_mistyped"
    page = fill(buyer, {"p#0": 1}).press("Place order")
    assert ("does not accept the shop’s key" in page.text, "401" in caplog.text) == (True, True)
    assert "mistyped" not in page.text + caplog.text


def test_a_call_that_hangs_is_given_up(stripe, buyer, monkeypatch):
    monkeypatch.setattr(gateway, "TIMEOUT", 0.05)
    stripe.answering.clear()
    page = fill(buyer, {"p#0": 1}).press("Place order")
    assert "does not answer" in page.text
    assert "is cancelled" in page.follow("Cancel order").press("Cancel order").text


def test_a_session_of_another_stripe_account_is_named_as_the_cause(stripe):
    order, _ = started()
    stripe.sessions.clear()
    with pytest.raises(ProviderError, match="present key"):
        cancel_order(order, by="kim")


def test_a_card_is_the_first_choice_for_a_buyer_but_not_for_a_caller(stripe, staff):
    change_shop(pay_on_delivery=True)
    cart = fill(staff, {"p#0": 1})
    pages = [cart.press(button) for button in ("Continue to checkout", "Order for a customer")]
    chosen = [page.html.select_one("[name=way][checked]")["value"] for page in pages]
    assert chosen == ["card", "on_delivery"]
