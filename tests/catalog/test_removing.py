from catalog.models import Membership, games, memberships, products, projects, users
from orders.models import orders
from orders.operations import cancel_order, place_order
from orders.wants import Want
from tablestock.table.transport.rows import Source
from tests.support.rows import just_before, put_row


def test_an_unsold_product_is_deleted_with_its_history(staff):
    staff.open("/products/p%230/delete/").press("Delete")
    assert list(Source("PRODUCT#p#0")) == []


def test_a_product_that_was_ever_sold_is_archived_and_can_be_restored(staff, stranger):
    order = place_order("U1", [Want("p#0", 1)]).order
    cancel_order(orders.get("U1", order.id), by="abel")
    page = staff.open("/products/p%230/delete/").press("Archive")
    assert ("archived instead" in page.text, "Order now" in page.text) == (True, False)
    assert "Product 0" not in stranger.open("/products/").text
    assert "Product 0" in staff.open("/products/").text
    assert "Order now" in page.press("Restore").text


def test_a_sale_that_lands_just_before_the_delete_stops_it(staff):
    just_before("TransactWriteItems", lambda: place_order("U1", [Want("p#0", 1)]))
    assert staff.open("/products/p%230/delete/").press("Delete").status == 409
    assert products.get("p#0").quantity == 9


def test_a_product_with_another_program_s_rows_under_it_is_archived(staff):
    put_row("PRODUCT#p#0", "REVIEW#1")
    staff.open("/products/p%230/delete/").press("Delete")
    assert products.get("p#0").archived


def test_a_user_is_deleted_with_their_games_and_memberships(staff):
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
    staff.open("/users/U1/delete/").press("Delete")
    assert list(Source("USER#U1")) == []
    assert "Deleted" in staff.open("/projects/P1/delete/").press("Delete").text


def test_a_user_with_orders_is_archived_and_keeps_everything(staff):
    place_order("U1", [Want("p#0", 1)])
    page = staff.open("/users/U1/delete/").press("Delete")
    assert (users.get("U1").archived, len(games.of("U1").page())) == (True, 2)
    page.press("Restore")
    assert not users.get("U1").archived


def test_a_user_with_an_account_is_archived_and_signed_out(staff, other_buyer):
    staff.open("/users/U2/delete/").press("Delete")
    assert users.get("U2").archived
    assert other_buyer.open("/orders/").url.startswith("/accounts/login/")


def test_staff_cannot_remove_themselves(staff):
    assert staff.open("/").follow("admin").follow("Delete").press("Delete").status == 403


def test_a_membership_shows_from_both_sides_and_protects_its_project(staff):
    staff.open("/users/U1/").follow("Add to a project").press("Save", id="P1", role="Lead")
    staff.open("/projects/P1/").press("Add the member", parent_id="U2", role="Tester")
    staff.open("/users/U2/").follow("Tester").follow("Edit").press("Save", role="Reviewer")
    assert "Project 1 Lead" in staff.open("/users/U1/").text
    assert "Abel Lead Remove Nestor Reviewer" in staff.open("/projects/P1/").text
    refused = staff.open("/projects/P1/delete/").press("Delete")
    assert (refused.status, "It has 2 members" in refused.text) == (409, True)
    assert projects.get("P1").link_count == 2
