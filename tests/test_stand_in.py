"""A project's tests, under each runner, never touch its configured table unless they ask to."""

import sys

import pytest

from tests.support.commands import ROOT, Manage

FILES = {
    "settings.py": """
SECRET_KEY = "only for this test"
INSTALLED_APPS = ["tablestock"]
TABLESTOCK = {"DATA_DIR": "real"}
""",
    "test_notes.py": """
import sys

from django.core import mail
from django.test import SimpleTestCase

from tablestock import Entity, Independents, independent
from tablestock.testing import configured_table

class Note(Entity):
    key = independent("NOTE")

notes = Independents(Note)

if "shell" not in sys.argv:
    notes.get_or_none("collected") or notes.create(Note(id="collected"))

class Careless(SimpleTestCase):
    def test_first(self):
        notes.create(Note(id="careless"))
        mail.outbox = []
        assert [note.id for note in notes.all()] == ["careless"]

    def test_second(self):
        self.test_first()

class Asking(SimpleTestCase):
    def test_it(self):
        with configured_table():
            notes.create(Note(id="asked"))
""",
}
LIST = "from test_notes import notes; print([note.id for note in notes.all()])"


@pytest.mark.slow
@pytest.mark.parametrize(
    "runner", ["django test", "django test --parallel 2", "pytest -p no:schemathesis"]
)
def test_a_test_reaches_the_configured_table_only_if_it_asks(tmp_path, runner):
    for name, code in FILES.items():
        (tmp_path / name).write_text(code)
    env = {"DJANGO_SETTINGS_MODULE": "settings", "PYTHONPATH": str(ROOT), "PYTEST_ADDOPTS": None}
    python = Manage(
        env | dict.fromkeys(["PYTEST_CURRENT_TEST", "PYTEST_VERSION"]),
        (sys.executable, "-m"),
        tmp_path,
    )
    done = python(*runner.split())
    assert done.returncode == 0, done.stdout + done.stderr
    assert python("django", "shell", "--no-imports", "-c", LIST).stdout == "['asked']\n"
