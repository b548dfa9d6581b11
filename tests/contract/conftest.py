"""Runs each test of the backend on every engine.

docs/backend/embedded.md says how to add Amazon's DynamoDB Local. To add a real DynamoDB, set
TABLESTOCK_CONTRACT_AWS=yes. The suite then creates tables named tablestock-contract-<random> in
the account that boto3 finds, and deletes them at the end.
"""

import os
import time
import uuid
from contextlib import contextmanager

import pytest

from tablestock import Table
from tablestock.table.schema import tables
from tablestock.table.schema.entities import address_of, key_item
from tablestock.table.settings import TableSettings
from tablestock.table.transport import rows
from tablestock.table.transport.connection import using
from tests.support.engines import (  # noqa: F401
    DYNAMODB_LOCAL,
    dynamodb_local_url,
    ministack_url,
    moto_url,
    point_at,
)

SERVERS = ["moto", "ministack", *(["dynamodb_local"] if DYNAMODB_LOCAL else [])]
ENGINES = ["embedded", *(pytest.param(server, marks=pytest.mark.slow) for server in SERVERS)]
if os.environ.get("TABLESTOCK_CONTRACT_AWS") == "yes":
    ENGINES.append("own_account")
INDEX_LAG_SECONDS = 10


@contextmanager
def connected(settings, url):
    with pytest.MonkeyPatch.context() as monkeypatch:
        if url:
            point_at(url, monkeypatch)
        with using(settings) as table:
            yield table


@pytest.fixture(scope="session", params=ENGINES)
def scratch_table(request, tmp_path_factory):
    engine = request.param
    url = request.getfixturevalue(f"{engine}_url") if engine in SERVERS else None
    settings = TableSettings(
        backend="embedded" if engine == "embedded" else "aws",
        table=f"tablestock-contract-{uuid.uuid4().hex[:12]}",
        data_dir=tmp_path_factory.mktemp("contract"),
        deadline=60,
    )
    with connected(settings, url) as table:
        assert tables.create_table(table)
    yield settings, url
    with connected(settings, url) as table:
        table.call("DeleteTable", TableName=table.name)


@pytest.fixture
def backend(scratch_table):
    """The scratch table, in use and empty."""
    with connected(*scratch_table) as table:
        yield table
        for item in list(rows.scan()):
            table.call("DeleteItem", TableName=table.name, Key=key_item(address_of(item)))


@pytest.fixture
def settle(backend):
    """Waits until the index shows the table as it is. Only a real DynamoDB keeps it waiting."""

    def settle():
        deadline = time.monotonic() + INDEX_LAG_SECONDS
        stored = {address_of(item): item for item in rows.scan() if "GSI1" in item}
        while True:
            listed = backend.call("Scan", TableName=backend.name, IndexName="GSI1")["Items"]
            if len(listed) == len(stored) and stored == {address_of(i): i for i in listed}:
                return
            assert time.monotonic() < deadline, "the index did not catch up"
            time.sleep(0.2)

    return settle


@pytest.fixture
def their_table(backend):
    """Declares and creates a table of another program's, which is deleted afterwards."""
    made = []

    def their_table(**schema):
        made.append(Table(f"tablestock-contract-{uuid.uuid4().hex[:12]}", **schema))
        tables.create_table(backend, None, made[-1])
        return made[-1]

    yield their_table
    for table in made:
        tables.declared_tables.remove(table)
        backend.call("DeleteTable", TableName=table.name)


@pytest.fixture
def eventually():
    """Waits until a read through a global index gives what is expected."""

    def eventually(read, expected, seconds=INDEX_LAG_SECONDS):
        deadline = time.monotonic() + seconds
        while (found := read()) != expected and time.monotonic() < deadline:
            time.sleep(0.2)
        assert found == expected

    return eventually
