import pytest

from tablestock.table.schema.tables import declared_tables
from tests.support.complaints import Operator, operators
from tests.web.depot import depot as their_table


@pytest.fixture
def desk(staff, settings):
    """A member of staff at the help desk, which has two operators."""
    settings.ROOT_URLCONF = "tests.support.complaints"
    operators.create(Operator(id="zed", name="Zed Ångström", email="zed@example.com"))
    operators.create(Operator(id="amy", name="Amy <b>Bold</b>", email="amy@example.com"))
    return staff


@pytest.fixture
def depot():
    declared_tables.append(their_table)
    yield
    declared_tables.remove(their_table)
