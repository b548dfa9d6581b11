"""Running a draft on the table that it was made for."""

import json
import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tablestock import as_json, current_table, from_json, repository_for, scan
from tablestock.inspecting import samples, workbench
from tablestock.table.schema.checks import find_problems
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.tables import declared_tables
from tests.support.commands import ROOT

SHOP, GAME = "AnOnlineShop_14.json", "GamePlayerProfilesSchema.json"


def published(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not in ../shared/data")
    return json.loads(path.read_bytes())


def fill(document):
    """Create a model's one table as another program would, and give its name."""
    (model,) = workbench.tables(document)
    call, name = current_table().call, model.definition["TableName"]
    call("CreateTable", **model.definition)
    for row in samples.of_model(model).rows:
        call("PutItem", TableName=name, Item=row)
    return name


def stored(name):
    """Every row, in a form that is equal where DynamoDB's values are."""
    rows = current_table().call("Scan", TableName=name, ConsistentRead=True)["Items"]
    return sorted(({key: canonical(row[key]) for key in sorted(row)} for row in rows), key=repr)


@contextmanager
def running(source):
    """The names in a models module, whose tables are forgotten afterwards."""
    before, names = list(declared_tables), {"__name__": "models"}
    try:
        exec(source, names)
        yield SimpleNamespace(**names, tables=declared_tables[len(before) :])
    finally:
        declared_tables[:] = before


def try_draft(source, name):
    """The number of rows of each class."""
    before = stored(name)
    with running(source) as models:
        (table,) = models.tables
        assert list(find_problems(table.entity_types)) == []
        entities = {kind: list(scan(kind)) for kind in table.entity_types}
        keys = [entity.row_key for found in entities.values() for entity in found]
        assert len(set(keys)) == len(keys) == len(before)
        for kind, found in entities.items():
            for entity in found:
                data = json.loads(json.dumps(as_json(repository_for(kind).get(*entity.ids))))
                repository_for(kind).delete(entity)
                repository_for(kind).create(from_json(kind, data))
    assert stored(name) == before
    claims = {kind.__name__: len(found) for kind, found in entities.items()}
    said = re.findall(r"# Claims (\d+) rows?\.\nclass (\w+)", source)
    assert {name: int(count) for count, name in said} == claims
    return claims
