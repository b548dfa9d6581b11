import json
import sys

import pytest

from tests.support import tutorial
from tests.support.browser import find_chromium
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
