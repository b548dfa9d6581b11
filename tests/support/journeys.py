"""What a visitor can do: each form to send, and what must be true afterwards.

A journey prepares its form, yields the `Form`, and is sent the page that it led to.
"""

from decimal import Decimal

from django.contrib.auth.hashers import check_password
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.operations import guest_for, open_account
from catalog.models import (
    Game,
    Membership,
    games,
    memberships,
    movements,
    products,
    projects,
    users,
)
from catalog.shop import change_shop
from orders.models import orders
from orders.operations import mark_paid, place_order, ship_order
from orders.wants import Want
from tablestock.auth import accounts
from tablestock.table.transport.rows import Source
from tests.support.paying import order_of
from tests.support.shopping import DETAILS
from tests.support.visitors import Visitor
from tests.support.walking import PASSWORD, Form, fill_cart, form, quantities, stock

JOURNEYS = []


def journey(steps):
    JOURNEYS.append(steps)
    return steps


def finish(steps, page):
    assert page.status == 200, page
    try:
        steps.send(page)
    except StopIteration:
        return
    raise AssertionError("A journey has one form.")


@journey
def order_the_last_unit(people):
    page = yield form(people.buyer, "/products/p%234/", "Order now")
    (order,) = orders.of("U1")
    assert order.id in page.text
    assert stock("p#4") == [0]


@journey
def add_to_cart(people):
    people.buyer.open("/products/p%234/").press("Add to cart")
    page = yield form(people.buyer, "/products/p%230/", "Add to cart", quantity="2")
    assert sorted(quantities(page)) == ["1", "2"]


@journey
def start_a_session(people):
    page = yield form(Visitor(), "/products/p%230/", "Add to cart")
    assert quantities(page) == ["1"]


@journey
def change_the_cart(people):
    fill_cart(people.buyer)
    page = yield form(people.buyer, "/cart/", "Update quantities", **{"quantity-0": "3"})
    assert quantities(page) == ["3", "1"]


@journey
def check_out(people):
    fill_cart(people.buyer)
    page = yield form(people.buyer, "/cart/", "Place order")
    (order,) = orders.of("U1")
    assert order.id in page.text
    assert stock("p#0", "p#4") == [9, 0]
    assert quantities(people.buyer.open("/cart/")) == []


@journey
def cancel(people):
    order = place_order("U1", [Want("p#0", 3), Want("p#4", 1)]).order
    page = yield form(people.buyer, f"/orders/{order.id}/cancel/", "Cancel order")
    assert "cancelled" in page.html.h1.text.lower()
    assert stock("p#0", "p#4") == [10, 1]


@journey
def ship(people):
    order = place_order("U1", [Want("p#0", 3)]).order
    page = yield form(people.staff, f"/orders/{order.id}/?buyer=U1", "Ship order")
    assert "shipped" in page.html.h1.text.lower()
    assert orders.get("U1", order.id).version == 2


@journey
def check_out_as_a_guest(people):
    change_shop(allow_guests=True, pay_by_transfer=True)
    guest, typed = Visitor(), DETAILS | {"delivery-email": "zoe@example.com"}
    checkout = guest.open("/products/p%234/").press("Order now")
    page = yield Form(guest, *checkout.form("Place order", **typed))
    (order,) = orders.of(guest_for("zoe@example.com").id)
    assert (page.url, stock("p#4")) == (order.buyer_url, [0])


@journey
def take_back_and_refund(people):
    change_shop(pay_by_transfer=True)
    order = ship_order(mark_paid(order_of({"p#0": 3}), by="kim"), by="kim")
    url = f"/orders/{order.id}/return/?buyer=U1"
    page = yield form(people.staff, url, "Take back and refund", **{"units-0": "1"})
    assert "Part refunded" in page.html.h1.text
    assert (orders.get(*order.ids).refunded, stock("p#0")) == (Decimal("9.99"), [8])


@journey
def edit(people):
    page = yield form(people.staff, "/products/p%230/edit/", "Save", name="Chai", price="2.50")
    assert page.html.h1.text == "Chai"
    product = products.get("p#0")
    assert (product.price, product.version) == (Decimal("2.50"), 2)


@journey
def create_project(people):
    url = people.staff.open("/projects/").links("New project")[0]
    page = yield form(people.staff, url, "Save", id="P9", name="Ninth")
    assert page.html.h1.text == "Ninth"
    assert projects.get("P9").version == 1


@journey
def create_product(people):
    url = people.staff.open("/products/").links("New product")[0]
    page = yield form(people.staff, url, "Save", id="tea", name="Tea", price="1", stock="7")
    assert page.html.h1.text == "Tea"
    assert [movement.change for movement in movements.of("tea")] == stock("tea") == [7]


@journey
def delete_game(people):
    page = yield form(people.buyer, "/users/U1/games/G1/delete/", "Delete")
    assert "Game 1" not in page.html.select_one("main tbody").text
    assert [game.id for game in games.of("U1")] == ["G2"]


@journey
def delete_user_with_children(people):
    games.create(Game(parent_id="U2", id="G9", name="Go"))
    memberships.create(Membership(parent_id="U2", id="P1", role="lead"))
    page = yield form(people.staff, "/users/U2/delete/", "Delete")
    assert "Deleted the user" in page.text or "already gone" in page.text
    assert list(Source("USER#U2")) == []
    assert projects.get("P1").link_count == 0


@journey
def archive_user_with_an_account(people):
    open_account("nestor", None, user_id="U2")
    page = yield form(people.staff, "/users/U2/delete/", "Delete")
    assert "archived" in page.text
    assert users.get("U2").archived
    assert accounts.get("nestor").disabled


@journey
def archive_sold_product(people):
    place_order("U1", [Want("p#0", 1)])
    page = yield form(people.staff, "/products/p%230/delete/", "Archive")
    assert "archived" in page.text
    assert products.get("p#0").archived


@journey
def add_member(people):
    page = yield form(people.staff, "/users/U2/memberships/-/new/", "Save", id="P1", role="cook")
    assert "cook" in page.text
    assert projects.get("P1").link_count == 1


@journey
def remove_member(people):
    for user in ("U1", "U2"):
        memberships.create(Membership(parent_id=user, id="P1", role="cook"))
    page = yield form(people.staff, "/users/U2/memberships/P1/delete/", "Delete")
    assert "cook" not in page.text
    assert projects.get("P1").link_count == 1


def _move(people, kind, units):
    url = "/products/p%230/stock/"
    page = yield form(people.staff, url, "Record", kind=kind, units=units, reason="Tuesday")
    assert page.text.count("Tuesday") == 1


@journey
def receive_stock(people):
    yield from _move(people, "received", "5")
    assert stock("p#0") == [15]


@journey
def count_stock(people):
    yield from _move(people, "counted", "8")
    assert stock("p#0") == [8]


@journey
def import_a_list(people):
    file = SimpleUploadedFile("list.csv", b"id,name,price,stock\ntea,Tea,2,7\np#0,Jam,1,30\n")
    preview = people.staff.open("/products/-/import/").press(
        "Preview", file=file, set_stock="available"
    )
    page = yield Form(people.staff, *preview.form("Import"))
    assert "Imported" in page.text
    assert [movement.change for movement in movements.of("tea")] == stock("tea") == [7]
    assert [movement.change for movement in movements.of("p#0")] == [10, 20]
    assert products.get("p#0").name == "Jam"


@journey
def restore(people):
    products.update(products.get("p#0"), archived=True)
    page = yield form(people.staff, "/products/p%230/", "Restore")
    assert "Order now" in page.text


@journey
def race(people):
    page = yield form(people.staff, "/race/", "Run the race", buyers="1", policy="resolve")
    assert "1 placed , 0 conflicts, 0 sold out Stock 4 → 3" in page.text
    assert "Race product" not in people.staff.open("/products/").text


@journey
def grant_staff(people):
    open_account("nestor", None, user_id="U2")
    yield form(people.staff, "/users/U2/access/", "Save", staff="on")
    assert accounts.get("nestor").staff


@journey
def sign_up(people):
    visitor, typed = Visitor(), {"password1": PASSWORD, "password2": PASSWORD}
    yield form(visitor, "/accounts/signup/", "Sign up", username="carol", **typed)
    assert visitor.open("/orders/").url == "/orders/"
    assert users.get(accounts.get("carol").user_id).name == "carol"


@journey
def sign_in_with_a_cart(people):
    open_account("nestor", PASSWORD, user_id="U2")
    visitor = Visitor()
    fill_cart(visitor)
    yield form(visitor, "/accounts/login/", "Sign in", username="nestor", password=PASSWORD)
    assert visitor.open("/orders/").url == "/orders/"
    assert quantities(visitor.open("/cart/")) == ["1", "1"]


@journey
def change_password(people):
    visitor, new = Visitor(open_account("nestor", PASSWORD, user_id="U2")), f"new {PASSWORD}"
    typed = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    page = yield form(visitor, "/accounts/password_change/", "Save", **typed)
    if page.url.startswith("/accounts/login/"):
        # The new password was stored, and ended the session, before an outage.
        assert "use the new one" in page.text
        page.press("Sign in", username="nestor", password=new)
    else:
        assert "Your password is changed" in page.text
    assert check_password(new, accounts.get("nestor").password)
    assert visitor.open("/orders/").url == "/orders/"


@journey
def sign_out(people):
    yield form(people.buyer, "/", "Sign out")
    assert people.buyer.open("/orders/").url.startswith("/accounts/login/")
