"""A month of a shop that gets paid, in a browser with JavaScript off."""

import csv
import io
from datetime import date, timedelta
from decimal import Decimal

import pytest

from accounts.operations import open_account
from catalog.shop import change_shop
from tablestock.tasks import run_due
from tests.support.browser import PASSWORD, press, text
from tests.support.commands import free_port
from tests.support.paying import POST
from tests.support.stripe import stripe  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def server(shop, manage, stripe):  # noqa: F811
    open_account("abel", PASSWORD, user_id="U1")
    open_account("admin", PASSWORD, staff=True)
    change_shop(
        tax_rate=Decimal(20),
        delivery_options=(POST,),
        allow_guests=True,
        pay_by_transfer=True,
        transfer_instructions="IBAN GB00 1234",
    )
    port = free_port()
    manage = manage.with_env(**stripe.env | {"TABLESTOCK_SITE_URL": f"http://127.0.0.1:{port}"})
    with manage.listening(port, "serve", "--port", port, "--workers", 1) as server:
        yield server


def follow(page, label):
    with page.expect_navigation():
        page.get_by_role("link", name=label).first.click()


def order(page, product, quantity, way):
    page.goto(f"/products/p%23{product}/")
    page.locator("main [name=quantity]").fill(str(quantity))
    press(page, "Order now")
    details = {"name": "Zoë Ash", "address": "1 Mill Lane", "email": "zoe@example.com"}
    for name, value in details.items():
        page.locator(f"[name=delivery-{name}]").fill(value)
    page.get_by_label(way).check()
    press(page, "Place order")


def wait_for(page, words):
    """For a task that `serve` has taken before this process could."""
    for _ in range(50):
        run_due()
        page.reload()
        if words in text(page):
            return
        page.wait_for_timeout(100)
    raise AssertionError(text(page))


def test_the_report_agrees_with_the_export_the_audit_and_stripe(visit, stripe, later, manage):  # noqa: F811
    guest, customer, owner = visit("", "/"), visit("abel", "/"), visit("admin", "/")

    order(guest, 0, 3, "By card")
    assert guest.url.startswith(stripe.url)
    press(guest, "Pay")
    assert "Your order is paid" in text(guest)

    order(customer, 1, 1, "By bank transfer")
    assert "IBAN GB00 1234" in text(customer)
    owner.goto(customer.url)
    follow(owner, "Mark as paid")
    press(owner, "Mark as paid")
    press(owner, "Ship order")

    order(customer, 4, 1, "By card")
    unpaid = stripe.sessions[customer.url.rpartition("/")[2]]
    customer.goto(unpaid["cancel_url"])
    assert "Please pay" in text(customer)
    later(days=1)
    wait_for(customer, "Cancelled, as it was not paid")
    assert unpaid["status"] == "expired"

    owner.goto(guest.url)
    press(owner, "Ship order")
    later(days=28)
    follow(owner, "Take back and refund")
    owner.locator("main [type=number]").fill("1")
    press(owner, "Take back and refund")
    wait_for(guest, "Refunded: $11.98")
    assert (list(stripe.charges.values()), stripe.refunded()) == ([4136], [1198])

    period = f"from={date.today() - timedelta(days=2)}&to={date.today() + timedelta(days=31)}"
    owner.goto(f"/reports/?{period}")
    report = " ".join(owner.locator("#payments table").inner_text().split())
    assert report == "Paid $76.16 Less refunds $11.98 Still due $0.00 Revenue $64.18"
    with owner.expect_download() as download:
        owner.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert sorted(row["payment"] for row in rows) == ["", "paid", "part refunded"]
    audit = manage.json("check_stock")
    for name, amount in {"paid": "76.16", "refunded": "11.98", "due": "0.00"}.items():
        assert (
            sum(Decimal(row[name] or 0) for row in rows) == Decimal(audit[name]) == Decimal(amount)
        )
    assert (audit["revenue"], audit["mismatches"], bool(audit["money_faults"])) == (
        "64.18",
        [],
        False,
    )
