from datetime import date

import pytest

from tablestock.table.upgrading import record
from tablestock.testing import count_calls
from tests.support.complaints import (
    Complaint,
    ComplaintPages,
    Photo,
    Urgency,
    complaints,
    operators,
    photos,
)
from tests.support.rows import put_own_row
from tests.support.visitors import Visitor


def names(page):
    return [row.a.get_text() for row in page.html.select("tbody tr")]


@pytest.fixture
def reader(desk):
    for name, day in [("Blue Ceramic Mug", 3), ("apple", 2), ("Cracked mug", 1)]:
        complaints.create(Complaint(name=name, due=date(2030, 1, day)))
    return Visitor()


def test_a_search_goes_through_the_index(reader):
    with count_calls() as usage:
        assert names(reader.open("/complaints/?q=MUG+blu")) == ["Blue Ceramic Mug"]
    assert usage.calls.count("Query") == 1


def test_hits_page_both_ways(reader):
    for number in range(30):
        complaints.create(Complaint(name=f"Mug {number}"))
    first = reader.open("/complaints/?q=mug")
    second = first.follow("Next")
    assert len({*names(first), *names(second)}) == 32
    assert names(second.follow("Previous")) == names(first)


def test_reading_is_the_way_on_when_the_index_finds_nothing_or_too_little(reader):
    put_own_row("WEB_COMPLAINT", "theirs", name="Their mug")
    assert names(reader.open("/complaints/?q=mug+théir")) == ["Their mug"]
    assert names(reader.open("/complaints/?q=ramic")) == ["Blue Ceramic Mug"]
    page = reader.open("/complaints/?q=mug")
    assert (len(names(page)), len(names(page.follow("Look inside words and IDs too")))) == (2, 3)


def test_a_list_sorts_both_ways_by_each_index_that_holds_all_of_it(reader):
    page = reader.open("/complaints/")
    assert [link.get_text() for link in page.html.select(".sorts a")] == ["Name", "Due"]
    assert names(page.follow("Name")) == ["apple", "Blue Ceramic Mug", "Cracked mug"]
    assert names(page.follow("Due").follow("Due")) == ["Blue Ceramic Mug", "apple", "Cracked mug"]
    assert reader.open("/complaints/?sort=by_operator").status == 400


def test_a_list_can_start_sorted(reader, monkeypatch):
    monkeypatch.setattr(ComplaintPages, "default_index", "-by_name")
    assert names(reader.open("/complaints/")) == ["Cracked mug", "Blue Ceramic Mug", "apple"]


def test_indexes_do_not_show_what_an_own_listing_leaves_out(reader, monkeypatch):
    def no_mugs(*_):
        return complaints.all().where(lambda complaint: "mug" not in complaint.name.lower())

    monkeypatch.setattr(ComplaintPages, "listing", no_mugs)
    for query in ("", "q=mug", "sort=by_name"):
        assert "Ceramic" not in reader.open(f"/complaints/?{query}").text


@pytest.mark.parametrize("url", ["", "?q=zed", "?q=ngstr", "?q=zed&jump=1"])
def test_a_hidden_entity_is_in_no_list(desk, url):
    assert "Ångström" in desk.open(f"/operators/{url}").text
    operators.merge(operators.get("zed"), retired=True)
    assert "Ångström" not in desk.open(f"/operators/{url}").text


def test_a_hidden_entity_has_no_pages(desk):
    edit, delete = (desk.open(f"/operators/zed/{page}/") for page in ("edit", "delete"))
    hidden = operators.merge(operators.get("zed"), retired=True)
    assert {desk.open(f"/operators/zed/{page}").status for page in ("", "edit/", "delete/")} == {
        404
    }
    edit.press("Save", name="Changed")
    delete.press("Delete", stamp=hidden.stamp)
    assert operators.get("zed").stamp == hidden.stamp


def test_before_the_upgrade_a_list_is_still_searched_and_says_why_it_is_unsorted(reader, manage):
    record.change(lambda _: record.Record(record.LAYOUT, record.LAYOUT))
    put_own_row("WEB_COMPLAINT", "theirs", name="A mug of theirs")
    assert len(names(reader.open("/complaints/?q=mug"))) == 3
    unsorted = reader.open("/complaints/?sort=by_name")
    assert (len(names(unsorted)), "upgrade_table" in unsorted.text) == (4, True)
    manage.json("upgrade_table")
    assert names(reader.open("/complaints/?sort=by_name"))[:2] == ["A mug of theirs", "apple"]


def test_reading_looks_in_a_list_of_texts(reader):
    complaints.create(Complaint(name="Teapot", tags=["kitchen", "fragile"]))
    assert names(reader.open("/complaints/?q=fragile")) == ["Teapot"]


def test_a_search_finds_a_choice_by_the_label_that_the_list_shows(reader):
    complaints.create(Complaint(name="Leak", kind="bug", urgency=Urgency.CAN_WAIT))
    for query in ("fault", "can+wait"):
        assert names(reader.open(f"/complaints/?q={query}")) == ["Leak"]


def test_a_child_is_found_however_many_other_parents_children_match(reader):
    for number in range(300):
        complaints.create(Complaint(id=f"c{number:03}", name="Leak"))
        photos.create(Photo(parent_id=f"c{number:03}", id="p", name="screenshot.png"))
    assert "screenshot.png" in reader.open("/complaints/c299/photos/?q=screen").text
