import pytest
from django.urls import include, path

from catalog.models import User, games, products, projects, users
from catalog.views.projects import MembershipPages
from tablestock.table.schema.indexes import pointing_at
from tests.support.complaints import Operator
from tests.support.rows import just_before, put_row

NEW = "/projects/-/new/"
ODD = [
    "<script>alert(1)</script>",
    "\"double\" 'single'",
    "a#b",
    "a/b/../c",
    "/",
    "100%",
    "%2F",
    "~2F",
    "a?b=c&d",
    "back\\slash",
    "🦊 fox",
    "שלום עולם",
    "new",
    "-",
    ".",
    "..",
]


@pytest.mark.parametrize("text", ODD)
def test_odd_text_can_be_created_opened_edited_and_ordered(staff, text):
    page = staff.open("/products/-/new/").press("Save", id=text, name=text, price="2", stock="5")
    assert (page.html.h1.get_text(), page.html.script) == (text, None)
    page = staff.open("/products/").follow(text).follow("Edit").press("Save", description=text)
    order = page.press("Order now", quantity=2)
    assert (order.url.startswith("/orders/"), order.html.script) == (True, None)
    order.follow(text).press("Add to cart").press("Remove")
    product = products.get(text)
    assert (product.name, product.description, product.quantity) == (text, text, 3)


def test_a_child_s_two_ids_may_both_be_odd(staff):
    user = staff.open("/users/-/new/").press("Save", id="a/games/b", name="Slashes")
    game = user.follow("New game").press("Save", id="edit", name="Game")
    game.follow("Edit").press("Save", name="Edited")
    assert games.get("a/games/b", "edit").name == "Edited"


def test_a_taken_id_is_a_conflict_that_keeps_what_was_typed(staff):
    page = staff.open(NEW).press("Save", id="P1", name="Mine", description="Typed")
    assert (page.status, "“P1” already exists" in page.text) == (409, True)
    page.press("Save", id="P4")
    assert (projects.get("P1").name, projects.get("P4").description) == ("Project 1", "Typed")


def test_the_same_form_sent_twice_creates_one_and_is_no_conflict(staff):
    page = staff.open(NEW)
    assert [page.press("Save", id="P4", name="Four").url for _ in "ab"] == ["/projects/P4/"] * 2
    assert page.press("Save", id="P4", name="Back, then edited").status == 409


def test_an_overlong_id_is_named(staff):
    page = staff.open(NEW).press("Save", id="x" * 201, name="Long")
    assert (page.status, "too long: 201 characters" in page.text) == (400, True)


def test_deleting_from_a_stale_page_is_a_conflict_that_shows_the_change(staff):
    page = staff.open("/projects/P1/delete/")
    projects.update(projects.get("P1"), name="Now important")
    again = page.press("Delete")
    assert (again.status, "Now important" in again.text) == (409, True)
    assert "Deleted the project" in again.press("Delete").text
    assert not projects.get_many(["P1"])


def test_an_edit_that_lands_just_before_the_delete_stops_it(staff):
    just_before("TransactWriteItems", lambda: projects.update(projects.get("P1"), name="Saved"))
    assert staff.open("/projects/P1/delete/").press("Delete").status == 409


def test_deleting_twice_is_no_error(staff):
    page = staff.open("/projects/P1/delete/")
    page.press("Delete")
    assert "already gone" in page.press("Delete").text


def test_a_form_sent_again_with_other_stock_is_not_called_a_success(staff):
    page = staff.open("/products/-/new/")
    statuses = [page.press("Save", id="n", name="New", stock=n).status for n in (5, 50)]
    assert (statuses, products.get("n").quantity) == ([200, 409], 5)


def test_a_link_s_form_can_be_mounted_at_its_target_s_address(staff, settings):
    users.create(User(id="new", name="New"))
    at_project = path("at/<entity_id:id>/", MembershipPages().view_of("create"))
    settings.ROOT_URLCONF = (at_project, path("", include("config.urls")))
    assert staff.open("/at/nothing/").status == 404
    assert staff.open("/at/P1/").follow("Cancel").url == "/projects/P1/"
    assert "Added" in staff.open("/at/P1/").press("Save", parent_id="new", role="Lead").text


def test_a_delete_that_outlasts_its_request_says_how_to_finish(staff, table):
    for number in range(120):
        put_row("USER#U2", f"GAME#many{number}")

    def out_of_time():
        raise table.unavailable("it took too long")

    page = staff.open("/users/U2/delete/")
    just_before("TransactWriteItems", lambda: just_before("TransactWriteItems", out_of_time))
    cut_short = page.press("Delete")
    assert (cut_short.status, "Delete it again to finish" in cut_short.text) == (503, True)
    assert "partly deleted already" in staff.open("/users/U2/").follow("Finish deleting it").text
    assert "Deleted the user" in cut_short.press("Send it again").text
    assert list(games.of("U2")) == []


def test_the_page_that_asks_names_what_goes_too(desk, monkeypatch):
    assert "deleted with it" not in desk.open("/operators/zed/delete/").text
    (referrers,) = pointing_at(Operator)
    monkeypatch.setattr(referrers, "on_delete", "cascade")
    assert "Its complaints are deleted with it" in desk.open("/operators/zed/delete/").text
