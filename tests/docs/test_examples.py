"""Code that people copy from the page on `Pages`."""

import re

import pytest
from django.urls import include, path

from tablestock.table.schema.entities import entity_types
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
