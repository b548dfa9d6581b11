"""The model of contention keeps DynamoDB's rules, and one process's threads never meet on it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from benchmarks.support import contention_model
from tablestock import Busy, Unavailable, current_table
from tablestock.table.transport.row_locks import Queues, Turn
from tablestock.testing import count_calls
from tests.support.contention import contended
from tests.support.wire import item

TABLE = {"TableName": "tablestock"}
ADD = {"UpdateExpression": "ADD n :one", "ExpressionAttributeValues": {":one": {"N": "1"}}}


@pytest.fixture(autouse=True)
def table(isolated_table):
    """The embedded table, not the wire."""


def adding(pk, sk="s"):
    return {"Update": TABLE | ADD | {"Key": item(pk, sk)}}


def checking(pk):
    absent = {"ConditionExpression": "attribute_not_exists(absent)"}
    return {"ConditionCheck": TABLE | absent | {"Key": item(pk)}}


def transact(*actions, **options):
    current_table().call("TransactWriteItems", TransactItems=actions, **options)


def count(pk):
    row = current_table().call("GetItem", **TABLE, Key=item(pk), ConsistentRead=True)
    return int(row.get("Item", {"n": {"N": 0}})["n"]["N"])


def from_elsewhere(model, operation, **request):
    """The codes with which the model refuses another process's call."""
    reply = json.loads(model.handle(operation, json.dumps(request).encode())[1])
    reasons = [reason["Code"] for reason in reply.get("CancellationReasons", [])]
    return reasons or reply.get("__type", "").partition("#")[2]


@contextmanager
def under_way(monkeypatch, start):
    """A transaction that holds its rows until the block ends."""
    holding, ended = threading.Event(), threading.Event()

    def stall(moment):
        if not holding.is_set():
            holding.set()
            assert ended.wait(30)

    monkeypatch.setattr(contention_model, "_sleep_until", stall)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(start)
        assert holding.wait(30)
        try:
            yield
        finally:
            ended.set()
        running.result()


def test_writes_that_meet_a_held_row_are_cancelled_even_if_it_is_only_checked(monkeypatch):
    with contended() as model, under_way(monkeypatch, lambda: transact(adding("a"), checking("b"))):
        both = [adding("c"), adding("b")]
        refused = from_elsewhere(model, "TransactWriteItems", TransactItems=both)
        assert refused == ["None", "TransactionConflict"]
        refused = from_elsewhere(model, "UpdateItem", **adding("a")["Update"])
        assert refused == "TransactionConflictException"
        assert not from_elsewhere(model, "TransactWriteItems", TransactItems=[adding("a", "t")])
    assert [count(pk) for pk in "abc"] == [1, 0, 0]


@pytest.mark.parametrize("shared", ["PK", "GSI1"])
def test_a_key_past_its_cap_is_throttled_and_other_keys_are_not(shared):
    def put(number, key):
        row = item(f"p{number}", f"s{number}", GSI1=f"g{number}") | {shared: {"S": key}}
        return from_elsewhere(model, "PutItem", **TABLE, Item=row)

    with contended(hold=0, cap=0.001) as model:
        assert [put(1, "hot"), put(2, "hot"), put(3, "cold")] == ["", "ThrottlingException", ""]


def test_threads_of_one_process_never_cancel_each_other():
    barrier = threading.Barrier(12)

    def write(number):
        barrier.wait()
        if number % 3:
            transact(adding("hot"), checking(f"user{number % 2}"))
        else:
            current_table().call("UpdateItem", **adding("hot")["Update"])

    with contended() as model, ThreadPoolExecutor(12) as pool:
        list(pool.map(write, range(12)))
    assert (count("hot"), model.counts["committed"], model.counts["conflicts"]) == (12, 8, 0)


def test_write_that_will_not_wait_is_busy_with_no_call_when_this_process_holds_a_row(monkeypatch):
    with contended(), under_way(monkeypatch, lambda: transact(adding("a"))):
        with count_calls() as usage, pytest.raises(Busy):
            transact(adding("b"), adding("a"), wait=False)
        assert usage.calls == []
        transact(adding("b"), wait=False)
    assert (count("a"), count("b")) == (1, 1)


def test_write_that_will_not_wait_is_busy_after_one_call_when_another_process_does(monkeypatch):
    def elsewhere():
        from_elsewhere(model, "TransactWriteItems", TransactItems=[adding("a")])

    with contended() as model, under_way(monkeypatch, elsewhere):
        with count_calls() as usage, pytest.raises(Busy):
            transact(adding("a"), wait=False)
        assert model.counts["conflicts"] == 1
    assert (usage.calls, count("a")) == (["TransactWriteItems"], 1)


def test_waiting_for_a_turn_ends_at_the_deadline_and_gives_up_its_place(monkeypatch):
    with contended():
        held = under_way(monkeypatch, lambda: transact(adding("a")))
        with held, current_table().deadline(0.05), pytest.raises(Unavailable):
            transact(adding("a"), adding("b"))
        transact(adding("a"), adding("b"), wait=False)
    assert (count("a"), count("b")) == (2, 1)


def test_turns_come_in_order_of_arrival_and_plain_writes_go_side_by_side(monkeypatch):
    queues, threads = Queues(), iter(range(9))
    monkeypatch.setattr(threading, "get_ident", lambda: next(threads))
    turns = [
        Turn(queues, {(row, "") for row in rows}, exclusive=exclusive)
        for rows, exclusive in [("a", True), ("ab", True), ("b", False), ("b", False), ("b", True)]
    ]
    monkeypatch.undo()
    waves = []
    waiting = dict(enumerate(turns))
    while wave := [number for number, turn in waiting.items() if turn.take(0)]:
        waves.append(wave)
        for number in wave:
            waiting.pop(number).leave()
    assert waves == [[0], [1], [2, 3], [4]]
    assert queues.by_row == {}
