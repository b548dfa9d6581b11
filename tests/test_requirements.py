"""The shop's distribution holds the backend, so it repeats the backend's requirements."""

import tomllib

from tablestock.extras import EXTRAS
from tests.support.commands import ROOT

BACKEND = tomllib.loads((ROOT / "tablestock/pyproject.toml").read_text())["project"]


def test_the_shop_requires_all_that_the_backend_and_its_extras_do():
    needed = set(BACKEND["dependencies"]).union(*BACKEND["optional-dependencies"].values())
    assert needed - set((ROOT / "requirements.txt").read_text().splitlines()) == set()


def test_both_have_one_version():
    shop = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert shop["version"] == BACKEND["version"]


def test_each_extra_can_be_named():
    assert EXTRAS.keys() == BACKEND["optional-dependencies"].keys()
