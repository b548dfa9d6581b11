"""The webhook believes nothing but Stripe's own answer."""

import json

import pytest
from django.test import Client

from catalog.models import products
from tablestock.aws_lambda import handler
from tablestock.tasks import run_due
from tests.payments.cards import started, state
from tests.support.function_urls import HOST, url_event
from tests.support.paying import stored
from tests.support.rows import all_rows, at_once
from tests.support.stripe import WEBHOOK, send_event, signature

pytestmark = pytest.mark.usefixtures("shop")

DUE, PAID = ("placed", "due"), ("placed", "paid")


@pytest.fixture
def sale(stripe):
    """An order that is paid at Stripe, and the event that says so."""
    order, url = started()
    stripe.pay(url)
    return order, stripe.events.pop()


def about(event, **changes):
    return event | {"data": {"object": event["data"]["object"] | changes}}


def test_an_event_that_comes_many_times_at_once_pays_once(sale):
    order, event = sale
    assert at_once(*[lambda: send_event(event)] * 4) == [200] * 4
    assert (state(order), stored(order).paid) == (PAID, order.total)


@pytest.mark.parametrize(
    "sign",
    [
        lambda body: "",
        lambda body: "t=1,v1",
        lambda body: signature(body)[:-1] + "é",
        lambda body: signature(body, secret="whsec_another"),
        lambda body: signature(body, age=600),
        lambda body: signature(body + " "),
    ],
    ids=["none", "cut off", "not ASCII", "another secret", "old", "another body"],
)
def test_a_wrong_signature_marks_nothing_as_paid(sale, sign):
    order, event = sale
    headers = {"Stripe-Signature": sign(body := json.dumps(event))}
    status = Client().post(WEBHOOK, body, "application/json", headers=headers).status_code
    assert (status, state(order)) == (400, DUE)


@pytest.mark.parametrize("wrong", [{"amount_total": 1997}, {"currency": "eur"}])
def test_an_event_with_a_wrong_amount_or_currency_marks_nothing_as_paid(sale, wrong):
    order, event = sale
    assert (send_event(about(event, **wrong)), state(order)) == (200, DUE)


@pytest.mark.parametrize("wrong", [{"amount_total": 1997}, {"currency": "eur"}])
def test_a_payment_of_a_wrong_amount_or_currency_pays_nothing_and_goes_back(stripe, later, wrong):
    order, url = started()
    session = stripe.pay(url, **wrong)
    send_event(about(stripe.events.pop(), amount_total=1998, currency="usd"))
    assert state(order) == DUE
    later(minutes=31)
    run_due()
    assert (state(order), stripe.refunded()) == (("cancelled", ""), [session["amount_total"]])


def test_an_event_that_stripe_does_not_bear_out_changes_nothing(stripe):
    order, _ = started()
    (session,) = stripe.sessions_of(order)
    for claim in ({"status": "complete", "payment_status": "paid"}, {"status": "expired"}):
        assert (send_event({"data": {"object": session | claim}}), state(order)) == (200, DUE)


def test_other_shops_events_are_accepted_and_cost_no_call(stripe, sale):
    _, event = sale
    marks = event["data"]["object"]["metadata"]
    before = all_rows(), list(stripe.calls)
    for other in (
        about(event, id="cs_other", metadata={}),
        about(event, id="cs_other", metadata=None),
        about(event, id="cs_other", metadata=marks | {"tablestock_order": "another"}),
        about(event, id="cs_other", metadata=marks | {"tablestock_site": "https://copy.example"}),
        {"data": {"object": {"object": "refund", "id": "re_0", "payment_intent": "pi_other"}}},
        {"data": {"object": {"object": "customer", "id": "cus_0"}}},
        {"object": "v2.core.event"},
    ):
        assert send_event(other) == 200
    assert (all_rows(), stripe.calls) == before


def test_a_session_that_stripe_has_expired_releases_the_units_at_once(stripe, later):
    order, url = started({"p#4": 1})
    later(minutes=35)
    assert (stripe.pay(url), stripe.deliver()) == (None, [200])
    assert (state(order), products.get("p#4").quantity) == (("cancelled", ""), 1)


def test_an_event_that_cannot_be_checked_now_is_checked_by_a_task(stripe, sale):
    order, event = sale
    stripe.faults.append("unavailable")
    assert (send_event(event), state(order)) == (200, DUE)
    run_due()
    assert state(order) == PAID


def test_it_works_on_lambda_in_a_shop_for_members_only(sale, settings):
    settings.ALLOWED_HOSTS, settings.TABLESTOCK_REQUIRE_LOGIN = [HOST], True
    order, event = sale
    body = json.dumps(about(event, customer_details={"name": "Zoë"}), indent=2, ensure_ascii=False)
    headers = {"stripe_signature": signature(body), "content_type": "application/json"}
    answer = handler(url_event(WEBHOOK, "POST", body.encode(), **headers), None)
    assert (answer["statusCode"], state(order)) == (200, PAID)
