"""Today's tutorial, and release 1's from a copy that is never edited."""

import json
import sys
from zipfile import ZipFile

import pytest

from tests.support import tutorial
from tests.support.browser import find_chromium, press
from tests.support.commands import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed."),
]


def test_the_tutorial_gives_a_working_site_and_its_stack_with_no_sql(tmp_path):
    reader = tutorial.follow(tmp_path, sys.executable, PYTHONPATH=str(ROOT))
    assert (
        reader.run("python manage.py check") == "System check identified no issues (0 silenced).\n"
    )
    reader.run(tutorial.PACKAGE.splitlines()[-1])
    resources = json.loads((tmp_path / "stack.json").read_text())["Resources"].values()
    assert {"AWS::Lambda::Url", "AWS::DynamoDB::Table"} <= {each["Type"] for each in resources}
    assert not (tmp_path / "db.sqlite3").exists()


@pytest.mark.package
def test_the_tutorial_ends_at_a_package_that_holds_the_site(tmp_path):
    tutorial.follow(tmp_path, sys.executable, PYTHONPATH=str(ROOT)).run(tutorial.PACKAGE)
    names = ZipFile(tmp_path / "library.zip").namelist()
    assert {"library/urls.py", "books/templates/tablestock/base.html"} <= set(names)
    assert [name for name in names if name.startswith("data/")] == []


@pytest.mark.parametrize("more_settings", ["", "DATABASES = {}\n"], ids=["with SQL", "without"])
def test_release_1_s_tutorial_runs_unchanged(tmp_path, more_settings):
    page = (ROOT / "tests/docs/release_1/tutorial.md").read_text()
    _, start, serve, test = tutorial.scripts_of(page)
    reader = tutorial.Reader(tmp_path, sys.executable, PYTHONPATH=str(ROOT))
    reader.run(start)
    reader.write([*tutorial.files_of(page), ("Add this", "library/settings.py", more_settings)])
    assert "1 passed" in reader.run(test)
    with reader.browsing(serve) as context:
        tab = context.new_page()
        tab.goto("/books/")
        tab.get_by_role("link", name="New book").click()
        tab.get_by_label("ID").fill("emma")
        tab.get_by_label("Name").fill("Emma")
        press(tab, "Save")
        tutorial.see_a_conflict(context, "/books/emma/", "Author")
    manage = reader.manage
    assert manage("create_table").returncode == 0
    assert manage.json("export_items", "backup.jsonl")["items"] == 1
    assert manage("clearsessions").returncode == 0
    assert '"library"' in manage("print_infra", "terraform").stdout
    twin = '\nclass Twin(Entity):\n    key = independent("BOOK")\n'
    reader.write([("Add this", "books/models.py", twin)])
    assert "HINT: Give one of them another prefix" in manage.refusal("check")
