from decimal import Decimal

import pytest

from catalog.models import Project, games, products, projects, users
from orders.operations import place_order
from orders.wants import Want
from tests.support.rows import at_once, just_before, put_own_row, stored

EDIT = "/projects/P1/edit/"


def test_changes_to_different_fields_merge(staff):
    mine, theirs = staff.open(EDIT), staff.open(EDIT)
    theirs.press("Save", description="Theirs")
    page = mine.press("Save", name="Mine")
    assert "change to the description was kept" in page.text
    project = projects.get("P1")
    assert (project.name, project.description, project.version) == ("Mine", "Theirs", 3)


def test_changes_to_the_same_field_get_three_columns_and_nothing_is_saved(staff):
    mine = staff.open(EDIT)
    staff.open(EDIT).press("Save", name="Their name")
    page = mine.press("Save", name="My name", description="My\r\nlines")
    assert page.status == 409
    assert "When opened Project 1 Yours My name Theirs Their name" in page.text
    assert "My lines" in page.text
    assert projects.get("P1").description == "desc project 1"


@pytest.mark.parametrize("choice", ["My name", "Their name"])
def test_the_choice_is_saved_along_with_the_rest_of_what_was_typed(staff, choice):
    mine = staff.open(EDIT)
    staff.open(EDIT).press("Save", name="Their name")
    conflict = mine.press("Save", name="My name", description="My\r\nlines")
    conflict.press("Save these choices", name=choice)
    assert (projects.get("P1").name, projects.get("P1").description) == (choice, "My\nlines")


def test_a_third_edit_during_the_conflict_page_conflicts_again(staff):
    mine = staff.open(EDIT)
    staff.open(EDIT).press("Save", name="Second")
    conflict = mine.press("Save", name="Mine")
    staff.open(EDIT).press("Save", name="Third")
    assert "Yours Mine Theirs Third" in conflict.press("Save these choices").text


def test_an_edit_that_lands_between_the_read_and_the_write_is_noticed(staff):
    just_before("TransactWriteItems", lambda: projects.update(projects.get("P1"), name="Quicker"))
    page = staff.open(EDIT).press("Save", name="Mine")
    assert (page.status, projects.get("P1").name) == (409, "Quicker")


def test_of_racing_edits_of_one_field_one_is_saved(staff):
    forms = [staff.open(EDIT).form("Save", name=f"Name {n}") for n in range(8)]
    answers = at_once(*(lambda form=form: staff.client.post(*form).status_code for form in forms))
    assert sorted(answers) == [302] + [409] * 7
    assert projects.get("P1").name == f"Name {answers.index(302)}"


def test_the_same_edit_sent_twice_is_no_conflict(staff):
    page = staff.open(EDIT)
    assert [page.press("Save", name="Once").status for _ in range(2)] == [200, 200]
    assert projects.get("P1").version == 2


def test_a_rename_neither_fails_for_a_sale_nor_puts_sold_stock_back(staff):
    page = staff.open("/products/p%230/edit/")
    place_order("U1", [Want("p#0", 3)])
    just_before("TransactWriteItems", lambda: place_order("U1", [Want("p#0", 1)]))
    assert "Saved" in page.press("Save", name="Renamed").text
    assert (products.get("p#0").name, products.get("p#0").quantity) == ("Renamed", 6)


def test_what_was_typed_survives_a_delete_and_can_be_created_again(staff):
    page = staff.open("/users/U1/games/G1/edit/")
    games.delete(games.get("U1", "G1"))
    gone = page.press("Save", description="An hour of work")
    assert (gone.status, "An hour of work" in gone.text) == (409, True)
    assert not games.get_many("U1", ["G1"])
    gone.press("Create it again")
    assert games.get("U1", "G1").description == "An hour of work"


def test_what_was_typed_survives_the_parent_s_delete(staff):
    page = staff.open("/users/U1/games/G1/edit/")
    users.delete(users.get("U1"))
    refused = page.press("Save", description="An hour of work").press("Create it again")
    assert refused.status == 409
    assert "That user does not exist" in refused.text
    assert "An hour of work" in refused.text


def test_an_old_form_does_not_silently_edit_a_recreated_entity(staff):
    page = staff.open(EDIT)
    projects.delete(projects.get("P1"))
    projects.create(Project(id="P1", name="Project 1"))
    conflict = page.press("Save", name="Mine")
    assert (conflict.status, "created with the same ID" in conflict.text) == (409, True)


def test_an_invalid_field_keeps_what_was_typed_and_what_was_opened(staff):
    page = staff.open("/products/p%230/edit/")
    products.update(products.get("p#0"), name="Theirs")
    invalid = page.press("Save", name="Mine", price="1,5x")
    assert (invalid.status, bool(invalid.html.find(id="id_price_error"))) == (400, True)
    assert "Yours Mine Theirs Theirs" in invalid.press("Save", price="1.50").text


@pytest.mark.parametrize("token", ["", "forged", None])
def test_a_damaged_form_saves_nothing_and_keeps_what_was_typed(staff, token):
    page = staff.open(EDIT).press("Save", name="Mine", **{"as-opened": token})
    assert (page.status, projects.get("P1").version) == (400, 1)
    page.press("Save")
    assert projects.get("P1").name == "Mine"


def test_another_entity_s_form_is_refused(staff):
    _, data = staff.open(EDIT).form("Save", name="Mine")
    assert staff.post("/projects/P2/edit/", data).status == 400


def test_untouched_values_are_not_rewritten_even_if_they_break_our_limits(staff):
    odd = {"Name": " x" * 200, "price": Decimal("3.333"), "Description": "a\r\nb\n", "extra": 1}
    put_own_row("PRODUCT", "odd", **odd)
    staff.open("/products/odd/edit/").press("Save")
    assert "version" not in stored("PRODUCT#odd", "METADATA#odd")
    staff.open("/products/odd/edit/").press("Save", price="4")
    assert stored("PRODUCT#odd", "METADATA#odd").items() >= (odd | {"price": 4}).items()


def test_a_field_that_was_not_sent_is_left_alone(staff):
    staff.open(EDIT).press("Save", name="Mine", description=None)
    assert projects.get("P1").description == "desc project 1"


def test_the_longest_values_can_be_saved_and_longer_ones_are_refused(staff):
    staff.open(EDIT).press("Save", name="🦊" * 250, description="🦊\r\n" * 9_999 + "🦊🦊")
    assert len(projects.get("P1").description) == 20_000
    assert "at most 250 characters" in staff.open(EDIT).press("Save", name="x" * 251).text


def test_an_old_form_sent_unchanged_undoes_nothing_and_says_so(staff):
    page = staff.open("/products/p%231/edit/")
    page.press("Save", price="2.45")
    assert "nothing new to save. A newer change to the price was kept" in page.press("Save").text


@pytest.mark.parametrize("version", ["1.0.3", None, 0])
def test_a_row_whose_version_is_not_one_of_ours_can_be_edited_and_deleted(staff, version):
    for id in ("edited", "deleted"):
        put_own_row("USER", id, Name="Theirs", version=version)
    staff.open("/users/edited/edit/").press("Save", name="Ours")
    staff.open("/users/deleted/delete/").press("Delete")
    assert [user.name for user in users.get_many(["edited", "deleted"]).values()] == ["Ours"]
    assert stored("USER#edited", "METADATA#edited")["version"] == (1 if version == 0 else version)
