"""Two people at once, each in a browser of their own, with JavaScript off."""

import pytest

from catalog.models import products, projects
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from tests.support.browser import press, text

pytestmark = pytest.mark.slow


def test_the_last_unit(visit):
    winner, loser = (visit(name, "/products/p%234/") for name in ("abel", "nestor"))
    with winner.expect_request("**/checkout/") as sent:
        press(winner, "Order now")
    assert "Your order is placed" in text(winner)
    assert (press(loser, "Order now"), "Product 4 is sold out" in text(loser)) == (409, True)
    again = winner.request.post("/checkout/", form=sent.value.post_data_json)
    assert again.url == winner.url
    assert [len(orders.of(user).page()) for user in ("U1", "U2")] == [1, 0]
    assert products.get("p#4").quantity == 0


def test_a_price_changed_during_checkout(visit):
    buyer, staff = visit("abel", "/products/p%231/"), visit("admin", "/products/p%231/edit/")
    press(buyer, "Add to cart")
    staff.get_by_label("Price").fill("30")
    press(staff, "Save")
    assert (press(buyer, "Place order"), "from $24.50 to $30.00" in text(buyer)) == (409, True)
    press(buyer, "Order what is available")
    assert [order.total for order in orders.of("U1")] == [30]


def test_a_rename_during_a_sale(visit):
    buyer, staff = visit("abel", "/products/p%231/"), visit("admin", "/products/p%231/edit/")
    staff.get_by_label("Name").fill("Renamed")
    press(buyer, "Order now")
    assert press(staff, "Save") == 200
    assert (products.get("p#1").name, products.get("p#1").quantity) == ("Renamed", 3)


def test_the_same_field_edited_twice(visit):
    first, second = (visit(name, "/projects/P1/edit/") for name in ("admin", "boss"))
    for page, name in ((first, "First"), (second, "Second")):
        page.get_by_label("Name").fill(name)
        page.get_by_label("Description").fill(f'{name} "line"\n<b>two</b>')
    press(first, "Save")
    assert press(second, "Save") == 409
    second.get_by_role("group", name="Name").get_by_label("Theirs").check()
    press(second, "Save these choices")
    project = projects.get("P1")
    assert (project.name, project.description) == ("First", 'Second "line"\n<b>two</b>')


def test_a_delete_during_an_edit(visit):
    editor, deleter = visit("admin", "/projects/P1/edit/"), visit("boss", "/projects/P1/delete/")
    editor.get_by_label("Description").fill("An hour of work")
    press(deleter, "Delete")
    assert press(editor, "Save") == 409
    assert editor.get_by_label("Description").input_value() == "An hour of work"
    assert not projects.get_many(["P1"])


def test_ship_against_cancel(visit):
    url = f"/orders/{place_order('U1', [Want('p#1', 3)]).order.id}/"
    buyer, staff = visit("abel", url), visit("admin", url)
    buyer.get_by_role("link", name="Cancel order").click()
    press(buyer, "Cancel order")
    assert (press(staff, "Ship order"), "already cancelled" in text(staff)) == (409, True)
    assert products.get("p#1").quantity == 4


def test_odd_ids_survive_a_real_browser_and_server(visit):
    page = visit("admin", "/")
    for id in ("a/b", "..", "%2F #?", "<script>'\"", "שלום \\", "🦊" * 200):
        page.goto("/products/-/new/")
        for label, value in {"ID": id, "Name": id, "Price": "1", "Opening stock": "2"}.items():
            page.get_by_label(label, exact=True).fill(value)
        press(page, "Save")
        page.get_by_role("link", name="Edit", exact=True).click()
        page.get_by_label("Description").fill(id)
        press(page, "Save")
        press(page, "Order now")
        assert (products.get(id).description, products.get(id).quantity) == (id, 1)
