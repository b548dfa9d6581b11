import pytest

from tablestock.table.schema.entities import entity_types
from tablestock.table.schema.tables import declared_tables
from tablestock.web.access import declared_access
from tests.rest.site import TYPES
from tests.support.api import caller
from tests.web.depot import depot


@pytest.fixture(autouse=True)
def site(settings):
    settings.ROOT_URLCONF = "tests.rest.site"
    before, ruled = list(entity_types), dict(declared_access)
    entity_types.extend(TYPES)
    declared_tables.append(depot)
    yield
    declared_tables.remove(depot)
    entity_types[:] = before
    for gone in declared_access.keys() - ruled.keys():
        del declared_access[gone]


@pytest.fixture
def staff():
    return caller("admin", staff=True)
