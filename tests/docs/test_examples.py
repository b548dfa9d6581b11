"""Code that people copy from the page on `Pages`."""

import re

import pytest
from django.urls import include, path

from tablestock.table.schema.entities import entity_types
from tablestock.web.access import declared_access
from tests.support.commands import ROOT


@pytest.fixture
def run_examples(settings):
    def run(page):
        names = {}
        exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)), names)
        settings.ROOT_URLCONF = (*names["urlpatterns"], path("", include("config.urls")))
        return names

    before = list(entity_types)
    yield run
    entity_types[:] = before
    for gone in declared_access.keys() - {*before}:
        del declared_access[gone]


def test_the_example_of_pages_works(run_examples, staff, manage):
    run_examples("docs/backend/pages.md")
    manage.json("upgrade_table")
    for name in ("Waffles", "Apple pie"):
        staff.open("/recipes/").follow("New recipe").press("Save", name=name)
    assert "Apple pie Main course Waffles Main course" in staff.open("/recipes/").text


def test_the_example_of_an_owner_shows_each_visitor_their_own(run_examples, staff, buyer, manage):
    run_examples("docs/backend/pages.md")
    manage.json("upgrade_table")
    theirs = staff.open("/memos/").follow("New memo").press("Save", name="Wages")
    buyer.open("/memos/").follow("New memo").press("Save", name="Wishes")
    assert [link.text for link in buyer.open("/memos/?q=w").html.select("tbody a")] == ["Wishes"]
    assert (theirs.status, buyer.open(theirs.url).status) == (200, 404)


def test_the_example_of_tenants_shows_none_of_another_s(run_examples, staff, buyer, manage):
    names = run_examples("docs/backend/pages.md")
    manage.json("upgrade_table")
    theirs = staff.open("/tickets/").follow("New ticket").press("Save", name="Wages")
    for number in range(30):
        names["TicketPages"].repository.create(names["Ticket"](org="admin", name=f"Wage {number}"))
    url, data = buyer.open("/tickets/-/new/").form("Save", name="Wishes")
    buyer.post(url, data | {"org": "admin"})
    for query in ("", "?q=w", "?q=s&inside=1", "?sort=-by_name"):
        page = buyer.open(f"/tickets/{query}")
        assert [link.text for link in page.html.select("tbody a, .pager a")] == ["Wishes"]
    assert [buyer.open(theirs.url + it).status for it in ("", "edit/", "delete/")] == [404] * 3
