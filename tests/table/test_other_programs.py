"""Beside programs that know nothing of us, on a table of theirs."""

from contextlib import suppress

import pytest
from botocore.exceptions import ClientError
from pynamodb.attributes import NumberAttribute, UnicodeAttribute, VersionAttribute
from pynamodb.exceptions import UpdateError
from pynamodb.models import Model

from tablestock import Entity, Integer, Text, current_table, retrying, transaction
from tablestock.table.repositories import Rows
from tablestock.table.schema import tables
from tablestock.table.schema.foreign import Table
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tests.support import faults
from tests.support.engines import client_for, point_at, serve_embedded
from tests.support.faulty_wire import faulty_table
from tests.support.rows import at_once

ROUNDS = 8


@pytest.fixture(params=["version", ""], ids=["their version", "no version"])
def counters(request):
    theirs = Table("Counters", pk="id")

    class Counter(Entity):
        key = theirs.keyed(version=request.param)
        id: Text = Text()
        hits: Integer = Integer()

    return Rows(Counter)


def make(counters):
    tables.create_table(current_table(), table=counters.entity_type.key.table)
    return counters.create(counters.entity_type(id="c", hits=0))


@pytest.mark.slow
def test_pynamodb_and_boto3_race_us_on_one_row_and_lose_no_write(counters, tmp_path, monkeypatch):
    versioned = bool(counters.entity_type.key.version)
    key = {"TableName": "Counters", "Key": {"id": {"S": "c"}}}

    def ours():
        def attempt():
            counter = counters.get("c")
            counters.update(counter, hits=counter.hits + 1)

        retrying(attempt, "the counter")

    def by_boto3():
        one = {":one": {"N": "1"}}
        client.update_item(**key, UpdateExpression="ADD hits :one", ExpressionAttributeValues=one)

    def by_pynamodb():
        while True:
            with suppress(UpdateError, ClientError):
                return Theirs.get("c", consistent_read=True).update([Theirs.hits.add(1)])

    with serve_embedded(tmp_path / "theirs.sqlite3") as url, using(TableSettings("aws")):
        point_at(url, monkeypatch)

        class Theirs(Model):
            class Meta:
                table_name, host = "Counters", url

            id, hits, version = (
                UnicodeAttribute(hash_key=True),
                NumberAttribute(),
                VersionAttribute(),
            )

        client = client_for(url)
        make(counters)
        racers = [ours, ours, by_boto3, by_pynamodb if versioned else by_boto3]
        for _ in range(ROUNDS):
            assert not [it for it in at_once(*racers) if isinstance(it, Exception)]
        assert client.list_tables()["TableNames"] == ["Counters"]
        (row,) = client.scan(TableName="Counters")["Items"]
    version = {"version": {"N": str(1 + 3 * ROUNDS)}} if versioned else {}
    assert row == {"id": {"S": "c"}, "hits": {"N": str(4 * ROUNDS)}, **version}


@pytest.fixture
def wire(table, tmp_path):
    with faulty_table(tmp_path) as wire:
        yield wire


@pytest.mark.parametrize("fault", [faults.lost_reply, faults.server_error_after_commit])
def test_a_write_whose_reply_is_lost_succeeds_and_is_stored_once(wire, counters, fault):
    def add():
        with transaction() as writes:
            writes.adjust(counter, type(counter).hits.add(10))

    def losing(write):
        waiting = [fault]
        with wire.inject(lambda call: waiting.pop() if waiting else None) as hit:
            result = write()
        assert [call.operation for call in hit] == ["TransactWriteItems"]
        return result

    counters.delete(make(counters))
    counter = losing(lambda: counters.create(counters.entity_type(id="c", hits=0)))
    counter = losing(lambda: counters.update(counter, hits=1))
    losing(add)
    counter = counters.get("c")
    assert counter.hits == 11
    losing(lambda: counters.delete(counter))
    assert counters.get_or_none("c") is None
