"""Every test gets an empty embedded table. `shop` fills it, and the people browse it."""

import pytest
from hypothesis import HealthCheck, settings

from accounts.operations import open_account
from catalog.samples import populate
from catalog.shop import shop_settings
from tablestock.table.transport.connection import current_table
from tests.support.commands import ManageHere
from tests.support.visitors import Visitor

pytest_plugins = ["tablestock.testing", "tests.support.mail", "tests.support.record"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def table(isolated_table, monkeypatch):
    # So that counts of calls do not depend on the clock.
    monkeypatch.setattr("catalog.shop.FRESH_FOR", 3600)
    monkeypatch.setattr("catalog.caches.MAX_AGE", 0)
    return current_table()


@pytest.fixture
def shop(table):
    populate()
    shop_settings()


@pytest.fixture
def stranger(shop):
    return Visitor()


@pytest.fixture
def buyer(shop):
    return Visitor(open_account("abel", None, user_id="U1"))


@pytest.fixture
def other_buyer(shop):
    return Visitor(open_account("nestor", None, user_id="U2"))


@pytest.fixture
def staff(shop):
    return Visitor(open_account("admin", None, staff=True))


@pytest.fixture
def manage(table):
    """Runs commands on this test's table. `manage.process` gives each a process of its own."""
    return ManageHere({"TABLESTOCK_DATA_DIR": str(table.settings.data_dir)})
