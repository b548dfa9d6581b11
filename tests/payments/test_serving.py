"""Card payment in real processes: its settings, a Stripe that hangs, and kills."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured

from catalog.shop import change_shop
from orders.models import orders
from orders.operations import return_units, ship_order
from payments.gateway import check_settings
from tablestock.tasks import run_due
from tests.payments.cards import paid, state
from tests.support.paying import order_of
from tests.support.stripe import KEY, SECRET


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TABLESTOCK_STRIPE_KEY", ""),
        ("TABLESTOCK_STRIPE_KEY", "pk_test_publishable"),
        ("TABLESTOCK_STRIPE_KEY", SECRET),
        ("TABLESTOCK_STRIPE_WEBHOOK_SECRET", ""),
        ("TABLESTOCK_SITE_URL", ""),
        ("TABLESTOCK_SITE_URL", "shop.example"),
        ("TABLESTOCK_STRIPE_URL", "localhost:12111"),
    ],
)
def test_a_setting_that_is_missing_or_wrong_is_named(stripe, settings, name, value):
    check_settings()
    setattr(settings, name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        check_settings()
    assert not any(secret in str(refusal.value) for secret in (KEY, SECRET))


@pytest.mark.slow
def test_half_the_settings_stop_the_start_and_all_of_them_load_no_library(stripe, manage):
    assert "WEBHOOK_SECRET" in manage.with_env(TABLESTOCK_STRIPE_KEY=KEY).refusal("serve")
    code = "import sys, config.urls; print('stripe' in sys.modules)"
    assert manage.with_env(**stripe.env)("shell", "-v", 0, "-c", code).stdout == "False\n"


@pytest.mark.slow
def test_other_forms_are_answered_while_more_calls_hang_than_there_are_threads(
    stripe, manage, buyer
):
    change_shop(pay_on_delivery=True)
    card, cash = order_of({"p#0": 1}), order_of({"p#0": 1}, way="on_delivery")
    _, form = buyer.open(card.buyer_url).form("Pay now")
    cookies = {name: cookie.value for name, cookie in buyer.client.cookies.items()}
    stripe.answering.clear()
    with (
        manage.with_env(**stripe.env).serve("--workers", 1) as server,
        ThreadPoolExecutor(9) as pool,
    ):

        def press(order, button):
            url = f"{server.url}{order.buyer_url}{button}/"
            return requests.post(url, form, cookies=cookies, allow_redirects=False).status_code

        hanging = [pool.submit(press, card, "pay") for _ in range(9)]
        assert all(stripe.hung.acquire(timeout=30) for _ in hanging)
        assert (press(cash, "cancel"), orders.get(*cash.ids).status) == (302, "cancelled")
        assert not any(call.done() for call in hanging)
        stripe.answering.set()
        assert [call.result() for call in hanging] == [302] * 9


@pytest.mark.slow
def test_a_runner_that_is_killed_as_stripe_refunds_does_not_refund_again(
    shop, stripe, manage, later
):
    order = return_units(ship_order(paid(stripe), by="kim"), {"p#0": 1}, by="kim", restock=True)
    stripe.faults.extend([None, lambda: runner.kill() or "lost reply"])
    command = manage.with_env(**stripe.env)
    runner = subprocess.Popen([*command.program, "run_tasks"], env=command.environment)
    assert runner.wait(60) < 0
    later(hours=25)
    run_due()
    assert (stripe.refunded(), state(order)) == ([999], ("shipped", "part refunded"))
