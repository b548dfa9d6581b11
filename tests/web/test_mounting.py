"""Mistakes in a site's own set-up."""

from pathlib import Path

import pytest
from django.core import checks
from django.urls import include, path

from catalog.models import projects
from catalog.views.projects import GamePages, ProjectPages
from tablestock import Invalid
from tablestock.apps import table_settings
from tablestock.web import Pages
from tests.support.helpdesk import Case, cases


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([path(at, ProjectPages().urls) for at in ("a/", "b/")], "Two sets of pages"),
        ([path("a/", include(([path("", ProjectPages().urls)], "app")))], "URL namespace"),
        ([path("games/", GamePages().urls)], "does not fit its key"),
        ([path("<parent_id>/", ProjectPages().urls)], "does not fit its key"),
    ],
)
def test_pages_whose_links_would_go_astray_are_refused_with_a_hint(settings, patterns, message):
    assert checks.run_checks(tags=["urls"]) == []
    settings.ROOT_URLCONF = tuple(patterns)
    (error,) = checks.run_checks(tags=["urls"])
    assert (error.id, message in error.msg, bool(error.hint)) == ("tablestock.E002", True, True)


def test_a_site_s_own_refusal_to_create_keeps_the_form(staff, monkeypatch):
    def refuse(*_):
        raise Invalid("No more projects this year.")

    monkeypatch.setattr(ProjectPages, "create", refuse)
    page = staff.open("/projects/-/new/").press("Save", id="P9", name="Ninth")
    assert (page.status, "No more projects" in page.text) == (400, True)
    assert (page.form("Save")[1]["name"], projects.get_many(["P9"])) == ("Ninth", {})


def test_a_site_that_names_no_data_folder_gets_one_of_its_own(settings, tmp_path):
    settings.TABLESTOCK, settings.BASE_DIR = {}, str(tmp_path)
    assert table_settings().data_dir == Path(tmp_path, "tablestock-data")


def test_a_subclass_s_own_helpers_are_not_taken_for_hooks(staff, settings):
    likely = (
        "save update edit edit_form form search sort sorts ordering visible can_see list_context"
    )
    helpers = dict.fromkeys(likely.split(), property(lambda self: 1 / 0))
    pages = type("Old", (Pages,), {"repository": projects, "fields": ["name"], **helpers})
    settings.ROOT_URLCONF = (path("projects/", pages().urls), path("", include("config.urls")))
    page = staff.open("/projects/?q=1").follow("Project 1").follow("Edit").press("Save", name="New")
    assert (page.status, projects.get("P1").name) == (200, "New")


@pytest.mark.parametrize(
    ("members", "advice"),
    [
        ({"repository": Case}, "needs a repository"),
        ({"default_index": "words"}, "names a sorted_by"),
        ({"default_index": "by_due"}, "cannot be the default_index"),
        ({"default_index": "by_name", "listing": lambda *_: None}, "what its listing leaves out"),
    ],
)
def test_pages_that_would_break_or_show_too_much_stop_the_site_from_starting(members, advice):
    pages = type("Mistaken", (Pages,), {"repository": cases, "fields": ["name"], **members})
    with pytest.raises(TypeError, match=advice):
        pages().urls  # noqa: B018
