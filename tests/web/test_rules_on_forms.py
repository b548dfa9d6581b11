"""Each kind of attribute on a form, and each refusal on its own field."""

from datetime import date

import pytest

from tablestock import NotFound
from tablestock.web import error_response, url_for
from tests.support.complaints import Complaint, Urgency, complaints, operators
from tests.support.rows import just_before
from tests.support.visitors import Visitor

NEW = "/complaints/-/new/"
TYPED = {
    "name": "Printer",
    "kind": "bug",
    "urgency": "high",
    "tags": "ink, black\r\n\r\n paper ",
    "due": "2030-01-31",
    "operator": "zed",
}


def errors(page):
    return {
        field.label["for"].removeprefix("id_"): field.select_one(".errorlist").get_text()
        for field in page.html.select(".field:has(.errorlist)")
    }


def edit_url(**values):
    return url_for(complaints.create(Complaint(name="Printer", **values)), "edit")


def test_every_kind_of_attribute_is_saved_and_shown_in_words(desk):
    page = desk.open(NEW).press("Save", **TYPED)
    (saved,) = complaints.all()
    assert (saved.urgency, saved.tags) == (Urgency.TODAY, ("ink, black", "paper"))
    assert (saved.due, saved.operator, bool(saved.opened)) == (date(2030, 1, 31), "zed", True)
    for shown in (page, desk.open("/complaints/")):
        assert ("A fault Today" in shown.text.replace("Urgency ", ""), "paper" in shown.text) == (
            True,
        ) * 2
        assert shown.links("Zed Ångström") == ["/operators/zed/"]
    assert "nothing new to save" in page.follow("Edit").press("Save").text


def test_a_new_form_has_defaults_and_help_and_asks_for_nothing_automatic(desk):
    page = desk.open(NEW)
    sent = page.form("Save")[1]
    assert (sent["kind"], sent["hours"], "When <they> need it." in page.text) == ("wish", "8", True)
    assert not {"id", "opened"} & sent.keys()


def test_a_form_with_an_automatic_id_makes_one_entity_however_often_it_is_sent(desk):
    page = desk.open(NEW)
    assert len({page.press("Save", **TYPED).url for _ in "ab"}) == 1
    page.press("Save", name="Back, and another")
    assert sorted(each.name for each in complaints.all()) == ["Back, and another", "Printer"]


def test_every_bad_field_is_named_at_once(desk):
    page = desk.open(NEW).press("Save", slug="NO", tags="a\nb\nc\nd", due="soon", operator="nobody")
    assert (page.status, errors(page).keys()) == (400, {"name", "slug", "tags", "due", "operator"})
    assert errors(page)["slug"] == "Use small letters."


@pytest.mark.parametrize("form", ["new", "edit"])
def test_a_broken_rule_is_shown_on_its_field(desk, form):
    page = desk.open(NEW if form == "new" else edit_url())
    page = page.press("Save", name="Late", start="2030-02-01", due="2030-01-01")
    assert (page.status, errors(page)) == (400, {"due": "It is before the start."})
    assert "Late" not in [each.name for each in complaints.all()]


def test_two_edits_that_break_a_rule_only_when_merged_are_not_both_saved(desk):
    url = edit_url(start=date(2030, 1, 1), due=date(2030, 1, 31))
    mine = desk.open(url)
    desk.open(url).press("Save", due="2030-01-10")
    page = mine.press("Save", start="2030-01-20")
    assert (page.status, errors(page)) == (400, {"due": "It is before the start."})
    assert page.form("Save")[1]["due"] == "2030-01-10"
    page.press("Save", due="2030-01-31")
    (saved,) = complaints.all()
    assert (saved.start, saved.due) == (date(2030, 1, 20), date(2030, 1, 31))


@pytest.mark.parametrize(
    ("url", "more"), [("/operators/-/new/", {"id": "b", "name": "B"}), ("/operators/amy/edit/", {})]
)
def test_a_taken_value_is_shown_on_its_field(desk, url, more):
    page = desk.open(url).press("Save", email="zed@example.com", **more)
    assert (page.status, list(errors(page))) == (409, ["email"])
    assert page.press("Save", email="free@example.com").status == 200


def test_a_form_with_a_unique_value_can_be_sent_twice(desk):
    page = desk.open("/operators/-/new/")
    sent = [page.press("Save", id="b", name="B", email="b@example.com") for _ in "ab"]
    assert [each.url for each in sent] == ["/operators/b/"] * 2


@pytest.mark.parametrize("form", ["new", "edit"])
def test_a_target_that_goes_at_the_last_moment_is_shown_on_its_field(desk, form):
    page = desk.open(NEW if form == "new" else edit_url())
    just_before("TransactWriteItems", lambda: operators.delete(operators.get("zed")))
    page = page.press("Save", name="Mine", operator="zed")
    assert (page.status, list(errors(page))) == (409, ["operator"])


def test_a_conflict_names_choices_and_references(desk):
    url = edit_url(urgency=Urgency.CAN_WAIT)
    mine = desk.open(url)
    desk.open(url).press("Save", operator="amy", urgency="", tags="x")
    conflict = mine.press("Save", operator="zed", urgency="high", tags="a\r\nb")
    assert "Yours Zed Ångström Theirs Amy <b>Bold</b>" in conflict.text
    assert "When opened Can wait Yours Today" in conflict.text
    conflict.press("Save these choices", operator="amy")
    (saved,) = complaints.all()
    assert (saved.operator, saved.urgency, saved.tags) == ("amy", Urgency.TODAY, ("a", "b"))


def test_errors_are_json_for_a_request_that_asks(desk):
    def ask(visitor, url, data=None):
        send = visitor.client.post if data else visitor.client.get
        answer = send(url, data, headers={"Accept": "application/json"})
        assert answer["Content-Type"] == "application/problem+json"
        return answer.status_code, answer.json()

    taken = desk.open("/operators/amy/edit/").form("Save", email="zed@example.com")
    status, body = ask(desk, *taken)
    assert (status, list(body["fields"])) == (409, ["email"])
    status, body = ask(desk, *desk.open(NEW).form("Save", slug="NO"))
    assert (status, body["fields"]["slug"]) == (400, "Use small letters.")
    stale = desk.open("/operators/amy/edit/").form("Save", name="Mine")
    operators.merge(operators.get("amy"), name="Theirs")
    assert ask(desk, *stale)[1]["fields"] == {"name": "It is now “Theirs”."}
    detail = "That operator does not exist."
    missing = {"type": "about:blank", "title": "Not Found", "status": 404, "detail": detail}
    missing |= {"error": detail, "fields": {}}
    assert ask(desk, "/operators/x/") == (404, missing)
    assert ask(desk, "/operators/?cursor=x")[0] == 400
    assert ask(Visitor(), NEW)[0] == 403


def test_a_missing_target_is_no_missing_page(desk, rf):
    with pytest.raises(NotFound) as refused:
        complaints.create(Complaint(name="Printer", operator="nobody"))
    assert (
        error_response(rf.get("/", HTTP_ACCEPT="application/json"), refused.value).status_code
        == 409
    )
