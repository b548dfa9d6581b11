"""A shop's first week, from an empty table, in a browser with JavaScript off."""

import io
import re
from datetime import date, timedelta

import pytest
from PIL import Image

from accounts.operations import open_account
from tablestock import current_table
from tests.support.browser import PASSWORD, press, text
from tests.support.mail import SITE_URL

pytestmark = pytest.mark.slow

CATALOGUE = """\
Handle,Title,Type,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price
apron,Linen Apron,Kitchen,Colour,Blue,AP-B,5,30.00
apron,,,,Green,AP-G,4,32.50
spoon,Oak Spoon,Kitchen,Title,Default Title,SP-1,20,4.00
"""


@pytest.fixture
def server(manage, postbox):
    current_table().create()
    open_account("admin", PASSWORD, staff=True)
    with manage.with_env(**postbox.env).serve("--workers", 1) as server:
        yield server


def follow(page, label):
    with page.expect_navigation():
        page.get_by_role("link", name=label).first.click()


def fill(page, values):
    for name, value in values.items():
        page.locator(f"main [name={name}]").fill(value)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("[type=file]").set_input_files(file)


def open_the_shop(owner):
    follow(owner, "import a list")
    upload(owner, "products_export.csv", CATALOGUE.encode())
    press(owner, "Preview")
    press(owner, "Import")
    owner.goto("/settings/")
    fill(owner, {"name": "Ash & Elm", "contact_text": "2 High Street, York"})
    owner.get_by_label("Ask for delivery").check()
    press(owner, "Save")
    owner.goto("/")
    follow(owner, "Linen Apron")
    follow(owner, "Picture")
    Image.new("RGB", (900, 900), "teal").save(photo := io.BytesIO(), "JPEG")
    upload(owner, "apron.jpg", photo.getvalue())
    press(owner, "Upload")


def order_two_green_aprons(visitor):
    assert visitor.locator("h1").inner_text() == "Ash & Elm"
    fill(visitor, {"q": "apron"})
    press(visitor, "Search")
    picture = visitor.locator("main img").first.get_attribute("src")
    assert visitor.request.get(picture).headers["content-type"].startswith("image/")
    follow(visitor, "Linen Apron")
    follow(visitor, "Green")
    fill(visitor, {"quantity": "2"})
    press(visitor, "Add to cart")
    follow(visitor, "Sign up")
    fill(visitor, {"username": "zoe", "email": "zoe@example.com"})
    fill(visitor, {"password1": PASSWORD, "password2": PASSWORD})
    press(visitor, "Sign up")
    press(visitor, "Continue to checkout")
    fill(visitor, {"delivery-name": "Zoë Hart", "delivery-address": "1 Mill Lane\nLeeds"})
    press(visitor, "Place order")
    return number_on(visitor)


def order_a_spoon_and_think_better_of_it(buyer):
    buyer.goto("/")
    follow(buyer, "Oak Spoon")
    press(buyer, "Order now")
    press(buyer, "Place order")
    assert "1 Mill Lane\nLeeds" in text(buyer)
    follow(buyer, "Cancel order")
    press(buyer, "Cancel order")
    return number_on(buyer)


def number_on(page):
    return re.search(r"\d{4}-\d{4}", page.locator("h1").inner_text())[0]


def pack_and_ship(owner, number):
    owner.goto("/queue/")
    fill(owner, {"q": number})
    press(owner, "Find orders")
    owner.get_by_label(f"Tick order {number}").check()
    press(owner, "Packing slips")
    assert all(part in text(owner) for part in ("Zoë Hart", "Leeds", "AP-G", "2 High Street"))
    press(owner, "Ship 1 order")


def wait_for_mail(page, postbox, count):
    """`serve` sends it by itself."""
    for _ in range(600):
        if len(postbox.received) >= count:
            break
        page.wait_for_timeout(100)
    assert [mail["To"] for mail in postbox.received] == ["zoe@example.com"] * count
    return postbox.received


def reset_the_password(buyer, postbox):
    press(buyer, "Sign out")
    follow(buyer, "Sign in")
    follow(buyer, re.compile("forgot", re.IGNORECASE))
    fill(buyer, {"email": "zoe@example.com"})
    press(buyer, "Send the link")
    letter = wait_for_mail(buyer, postbox, 5)[-1].get_content()
    buyer.goto(re.search(rf"{SITE_URL}(/accounts/reset/\S+)", letter)[1])
    fill(buyer, {"new_password1": "another password", "new_password2": "another password"})
    press(buyer, "Save")
    buyer.goto("/orders/")
    fill(buyer, {"username": "zoe", "password": "another password"})
    press(buyer, "Sign in")


def test_a_shop_opens_sells_ships_and_adds_up(visit, postbox, manage):
    owner = visit("admin", "/")
    open_the_shop(owner)
    buyer = visit("", "/")
    aprons = order_two_green_aprons(buyer)
    spoon = order_a_spoon_and_think_better_of_it(buyer)
    pack_and_ship(owner, aprons)

    steps = [(aprons, "placed"), (aprons, "shipped"), (spoon, "placed"), (spoon, "cancelled")]
    subjects = {f"Your order {number} at Ash & Elm is {step}" for number, step in steps}
    assert {mail["Subject"] for mail in wait_for_mail(buyer, postbox, 4)} == subjects

    reset_the_password(buyer, postbox)
    assert all(part in text(buyer) for part in (aprons, "Shipped", spoon, "Cancelled"))

    today = date.today()
    owner.goto(f"/reports/?from={today - timedelta(days=5)}&to={today + timedelta(days=1)}")
    revenue, orders, _ = owner.locator(".totals dd").all_inner_texts()
    audit = manage.json("check_stock")
    assert (revenue, int(orders)) == (f"${audit['revenue']}", audit["orders"]) == ("$65.00", 1)
    assert (audit["units"], audit["mismatches"]) == (27, [])
