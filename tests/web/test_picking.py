"""References are picked by name, among a few or among many."""

from functools import partial

import pytest

from tablestock.testing import count_calls
from tablestock.web import entity_form, pickers, url_for
from tests.support.complaints import (
    Complaint,
    ComplaintPages,
    Operator,
    OperatorPages,
    complaints,
    operators,
)

NEW = "/complaints/-/new/"


def menu(page):
    return [option.get_text() for option in page.html.select("select[name=operator] option")][1:]


def chosen():
    return [complaint.operator for complaint in complaints.all()]


@pytest.fixture
def many(desk, monkeypatch):
    monkeypatch.setattr(pickers, "LONGEST_MENU", 3)
    for id, name in [("j1", "José Silva"), ("j2", "José Silva"), ("j3", "Josephine March")]:
        operators.create(Operator(id=id, name=name))
    return desk


def test_a_few_are_a_menu_in_the_order_of_their_names(desk):
    operators.create(Operator(id="a", name="Moe"))
    assert menu(desk.open(NEW)) == ["Amy <b>Bold</b>", "Moe", "Zed Ångström"]


@pytest.mark.parametrize("typed", ["zed", "ZED ÅNGSTRÖM "])
def test_among_many_an_id_or_a_whole_name_is_enough(many, typed):
    page = many.open(NEW)
    assert menu(page) == []
    with count_calls() as usage:
        page.press("Save", name="Printer", operator=typed)
    assert (chosen(), "Scan" in usage.calls) == (["zed"], False)


def test_among_many_part_of_a_name_gives_a_menu_of_the_matches(many):
    page = many.open(NEW).press("Save", name="Printer", operator="jose")
    assert menu(page) == ["José Silva (j1)", "José Silva (j2)", "Josephine March"]
    assert (page.status, chosen()) == (400, [])
    page.press("Save", operator="j2")
    assert chosen() == ["j2"]


@pytest.mark.parametrize("typed", ["x" * 5000, "\0", " ", "?!"])
def test_odd_text_picks_nothing(many, typed):
    page = many.open(NEW).press("Save", name="Printer", operator=typed)
    assert (page.status, chosen()) == (400, [])


def test_a_name_that_two_share_is_never_guessed(many):
    page = many.open(NEW).press("Save", name="Printer", operator="José Silva")
    assert (len(menu(page)), chosen()) == (2, [])


def test_among_many_an_edit_shows_the_name_and_finds_another(many):
    page = many.open(url_for(complaints.create(Complaint(name="P", operator="zed")), "edit"))
    assert menu(page) == ["Zed Ångström"]
    missed = page.press("Save", **{"operator-find": "nobody"})
    assert ("There is no operator “nobody”" in missed.text, chosen()) == (True, ["zed"])
    page.press("Save", **{"operator-find": "josephine march"})
    assert chosen() == ["j3"]


def test_a_hidden_target_is_not_offered_accepted_or_named_and_survives_an_edit(desk):
    complaint = complaints.create(Complaint(name="Printer", operator="zed"))
    operators.merge(operators.get("zed"), retired=True)
    refused = desk.open(NEW).press("Save", name="Other", operator="zed")
    edit = desk.open(url_for(complaint, "edit"))
    saved = edit.press("Save", name="Renamed")
    pages = (refused, edit, saved, desk.open("/complaints/"))
    assert [page for page in pages if "Ångström" in page.text] == []
    assert (refused.status, saved.status, chosen()) == (400, 200, ["zed"])


def test_pages_can_rule_a_target_out(desk, monkeypatch):
    monkeypatch.setattr(ComplaintPages, "reference_is_allowed", lambda *args: args[-1].id != "amy")
    page = desk.open(NEW)
    assert menu(page) == ["Zed Ångström"]
    assert page.press("Save", name="Printer", operator="amy").status == 400


@pytest.mark.parametrize("vouched", [False, True])
def test_who_cannot_view_a_target_types_its_id_only_if_the_site_says_so(desk, monkeypatch, vouched):
    monkeypatch.setattr(OperatorPages, "can_view", lambda *_: False)
    if vouched:
        monkeypatch.setattr(ComplaintPages, "reference_is_allowed", lambda *_: True)
    form = desk.open(NEW)
    pages = [form, *(form.press("Save", name="P", operator=it) for it in ("Ångs", "zed"))]
    assert [page for page in pages if "Ångström" in page.text] == []
    assert chosen() == (["zed"] if vouched else [])


def test_a_form_of_ones_own_offers_what_its_visitor_may_choose(desk, rf):
    operators.merge(operators.get("amy"), retired=True)
    form = partial(entity_form(Complaint, ["operator"]), request=rf.get("/"))
    assert ("Zed" in str(form()), "Amy" in str(form())) == (True, False)
    assert [form({"operator": it}).is_valid() for it in ("zed ångström", "amy")] == [True, False]


def test_a_form_with_no_visitor_names_no_target_and_takes_none_that_may_be_hidden(
    desk, monkeypatch
):
    form = entity_form(Complaint, ["operator"])
    assert "Ångström" not in f"{form()}{form(initial={'operator': 'zed'})}"
    with pytest.raises(TypeError, match="request=request"):
        form({"operator": "zed"}).is_valid()
    monkeypatch.delattr(OperatorPages, "entity_is_visible")
    assert form({"operator": "zed"}).is_valid()


def test_a_link_can_choose_a_target_in_advance(many):
    many.open(f"{NEW}?operator=j2").press("Save", name="Printer")
    assert chosen() == ["j2"]


def test_a_target_is_sought_by_the_name_that_pages_show(many, monkeypatch):
    monkeypatch.setattr(Operator, "__str__", lambda operator: operator.email or operator.id)
    many.open(NEW).press("Save", name="Printer", operator="amy@example.com")
    assert chosen() == ["amy"]
