import pytest

from accounts.models import PACKERS, PACKERS_MAY
from accounts.operations import open_account
from tablestock.auth import accounts, set_group
from tests.support.api import Caller, caller
from tests.support.paying import provider  # noqa: F401


@pytest.fixture
def stranger(shop):
    return Caller()


@pytest.fixture
def buyer(shop):
    return caller("abel", user_id="U1")


@pytest.fixture
def other_buyer(shop):
    return caller("nestor", user_id="U2")


@pytest.fixture
def staff(shop):
    return caller("admin", staff=True)


@pytest.fixture
def packer(shop):
    group = set_group(PACKERS, PACKERS_MAY)
    return Caller(accounts.update(open_account("packer", None), groups=[group.id]))
