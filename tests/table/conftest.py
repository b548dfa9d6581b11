import pytest

from tablestock.table.schema.entities import entity_types
from tablestock.table.schema.tables import declared_tables
from tablestock.table.writing.planner import hooks


@pytest.fixture(autouse=True)
def forget_declarations():
    types, tables = list(entity_types), list(declared_tables)
    functions = {kind: list(each) for kind, each in hooks.items()}
    yield
    entity_types[:], declared_tables[:] = types, tables
    hooks.clear()
    hooks.update(functions)
