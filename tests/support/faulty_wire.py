"""The aws backend's own client, with its HTTP requests answered from an embedded engine.

Every request passes through a `Wire`, which records it and can answer it with one of `faults`.
"""

import json
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

import pytest
from botocore.awsrequest import AWSResponse

from tablestock.embedded import Engine
from tablestock.table.batching import batches
from tablestock.table.schema.entities import address_of
from tablestock.table.schema.tables import create_table
from tablestock.table.settings import TableSettings
from tablestock.table.transport import aws, retries
from tablestock.table.transport.aws import new_client
from tablestock.table.transport.connection import using
from tests.support.engines import point_at

# Nothing is sent there: the wire answers first.
URL = "http://127.0.0.1:9"
TRANSACTION = "TransactWriteItems"


class Clock(threading.local):
    """Stands in for `time` in the retry loop, so that pauses and timeouts cost nothing."""

    def __init__(self, now):
        self._now, self.pauses = now, []

    @property
    def now(self):
        return self._now.get()

    @now.setter
    def now(self, value):
        self._now.set(value)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.pauses.append(seconds)
        self.now += seconds


@dataclass
class Call:
    wire: "Wire"
    operation: str
    request: dict
    # How long the client will wait for the reply.
    patience: float
    sent_at: float

    def carry_out(self, **changes):
        return self.wire.carry_out(self.operation, self.request | changes)


class Wire:
    def __init__(self, engine):
        self.engine = engine
        # Not the thread's: a read in the pool has its caller's deadline, so it needs its time.
        self.clock = Clock(ContextVar("now", default=1.0))
        self.calls = []
        self.clients_made = 0
        self.in_flight = []
        self.false_cursors = []
        self._choose = lambda call: None
        self._past = None

    @contextmanager
    def inject(self, choose):
        """`choose(call)` returns a fault or None. Yields the calls that got a fault."""
        hit, previous = [], self._choose

        def noting(call):
            if fault := choose(call):
                hit.append(call)
            return fault

        self._choose = noting
        try:
            yield hit
        finally:
            self._choose = previous

    @contextmanager
    def lagging(self):
        """The index, and every read not marked consistent, stay as they are now."""
        snapshot = self.engine.snapshot()
        # A snapshot belongs to a thread, so that thread answers the stale reads.
        with ThreadPoolExecutor(1) as self._past:
            self._past.submit(snapshot.__enter__).result()
            try:
                yield
            finally:
                self._past.submit(snapshot.__exit__, None, None, None).result()
                self._past = None

    def replace_rows(self, items):
        """Empty the table and put these in, behind the client's back."""
        table = {"TableName": "tablestock"}
        writes = {}
        for old in self.carry_out("Scan", table)[1]["Items"]:
            key = {name: old[name] for name in ("PK", "SK")}
            writes[address_of(old)] = {"Delete": table | {"Key": key}}
        writes |= {address_of(item): {"Put": table | {"Item": item}} for item in items}
        for batch in batches(writes.values(), 100):
            assert self.carry_out(TRANSACTION, {"TransactItems": batch})[0] == 200

    def carry_out(self, operation, request):
        if request.get("ExclusiveStartKey") in self.false_cursors:
            request = {name: v for name, v in request.items() if name != "ExclusiveStartKey"}
        arguments = operation, json.dumps(request).encode()
        if self._past and _may_be_stale(operation, request):
            status, body = self._past.submit(self.engine.handle, *arguments).result()
        else:
            status, body = self.engine.handle(*arguments)
        return status, json.loads(body)

    def new_client(self):
        self.clients_made += 1
        _Switch.wire = self
        return _shared_client()

    def send(self, request, event_name, **_):
        operation = event_name.rpartition(".")[2]
        patience = request.context["read_timeout"]
        call = Call(self, operation, json.loads(request.body), patience, self.clock.now)
        self.calls.append(call)
        while self.in_flight:
            self.in_flight.pop().carry_out()
        status, reply, *headers = (self._choose(call) or Call.carry_out)(call)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        headers = headers[0] if headers else {"x-amz-crc32": str(zlib.crc32(body))}
        return AWSResponse(request.url, status, headers, SimpleNamespace(stream=lambda: [body]))


class _Switch:
    wire = None


@cache
def _shared_client():
    """Making a client takes longer than most tests do."""
    client = new_client()
    client.meta.events.register("before-send.dynamodb", lambda **sent: _Switch.wire.send(**sent))
    return client


def _may_be_stale(operation, request):
    if operation == "BatchGetItem":
        (request,) = request["RequestItems"].values()
    reads = ("GetItem", "BatchGetItem", "Query", "Scan")
    return operation in reads and not request.get("ConsistentRead")


@contextmanager
def faulty_table(folder, *, create=True):
    wire = Wire(Engine(folder / "wire.sqlite3"))
    with pytest.MonkeyPatch.context() as monkeypatch, using(TableSettings("aws")) as table:
        point_at(URL, monkeypatch)
        monkeypatch.setattr(retries, "time", wire.clock)
        monkeypatch.setattr(aws, "new_client", wire.new_client)
        if create:
            create_table(table)
        yield wire
    wire.engine.close()
