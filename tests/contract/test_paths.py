"""Handing a request straight to the embedded engine gives what botocore and HTTP would."""

import base64
import random

import pytest

from tablestock import Invalid, TableError
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import Connection
from tests.contract.random_requests import RandomRequests
from tests.support.engines import client_for, point_at, serve_embedded
from tests.support.wire import definition, item

STEPS = 200
NAME = "things"


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """A table for each path, and boto3's own client of the one behind HTTP."""
    with serve_embedded(tmp_path / "served") as url:
        point_at(url, monkeypatch)
        direct = Connection(TableSettings(table=NAME, data_dir=tmp_path))
        remote = Connection(TableSettings("aws", table=NAME))
        for table in (direct, remote):
            table.call("CreateTable", **definition(NAME))
        yield direct, remote, url
        direct.close()
        remote.close()


def with_bytes(value):
    if isinstance(value, list):
        return [with_bytes(member) for member in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("B"), str):
        return {"B": base64.b64decode(value["B"])}
    return {name: with_bytes(member) for name, member in value.items()}


def outcome(table, operation, request):
    try:
        return table.call(operation, **with_bytes(request))
    except TableError as error:
        return type(error), str(error), getattr(error, "rows", None)


@pytest.mark.parametrize("seed", range(2))
def test_both_paths_answer_random_requests_alike(paths, seed):
    direct, remote, _ = paths
    requests, refused = RandomRequests(random.Random(seed), NAME), 0
    for _ in range(STEPS):
        operation, request = requests.next()
        answer = outcome(direct, operation, request)
        assert answer == outcome(remote, operation, request), (operation, request)
        refused += isinstance(answer, tuple)
    assert 0 < refused < STEPS / 2
    assert direct.call("Scan", TableName=NAME) == remote.call("Scan", TableName=NAME)


def test_both_paths_give_each_type_as_boto3_does(paths):
    direct, remote, url = paths
    row = item(
        B={"M": {"BS": {"BS": [b"\0", b"\xff"]}, "B": {"B": b""}}},
        BS={"L": [{"NULL": True}, {"BOOL": False}, {"S": '"B" 茶\0'}, {"NS": ["1.5"]}]},
    )
    key = {"TableName": NAME, "Key": item()}
    for table in (direct, remote):
        table.call("PutItem", TableName=NAME, Item=row)
        assert table.call("GetItem", **key)["Item"] == row
    assert client_for(url).get_item(**key)["Item"] == row


def test_both_paths_refuse_half_a_character(paths):
    for table in paths[:2]:
        with pytest.raises(Invalid):
            table.call("PutItem", TableName=NAME, Item=item(name="\ud83d"))
