import json
import multiprocessing
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from tablestock.embedded import Engine, StorageError, file, pool
from tests.support.wire import TABLE, Answer, Wire, action, item, values

START_METHODS = [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
needs_fork = pytest.mark.skipif("fork" not in START_METHODS, reason="this system cannot fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")


def buy(wire, buyer):
    with suppress(Answer):
        wire.transact(
            action("Put", item("order", buyer)),
            action(
                "Update",
                item(),
                UpdateExpression="SET stock = stock - :one",
                ConditionExpression="stock >= :one",
                **values(one=1),
            ),
        )


def race(count, work, barrier=None):
    barrier = barrier or threading.Barrier(count)

    def run(number):
        barrier.wait(60)
        return work(number)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))


def buy_in_threads(engine, barrier):
    wire = Wire(engine if isinstance(engine, Engine) else Engine(engine))
    race(10, lambda number: buy(wire, f"{os.getpid()} {number}"), barrier)


def create_and_write(path, barrier):
    wire = Wire(Engine(path))
    barrier.wait(60)
    with suppress(Answer):
        wire.create()
    wire.update("ADD n :one", one=1)


def run_processes(context, count, target, *arguments):
    processes = [context.Process(target=target, args=arguments) for _ in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * count


def test_100_threads_buy_exactly_the_stock(wire):
    wire.put(item(stock=7))
    race(100, lambda number: buy(wire, str(number)))
    assert wire.get() == item(stock=0)
    assert len(wire.everything()) == 7 + 1


@pytest.mark.slow
@pytest.mark.parametrize("method", START_METHODS)
def test_threads_of_four_processes_buy_exactly_the_stock(wire, method):
    wire.put(item(stock=25))
    context = multiprocessing.get_context(method)
    # A forked child goes on with the very engine that its parent has been using.
    engine = wire.engine if method == "fork" else wire.engine.path
    run_processes(context, 4, buy_in_threads, engine, context.Barrier(40))
    assert wire.get() == item(stock=0)
    assert len(wire.everything()) == 25 + 1


def test_processes_that_all_find_no_file_end_up_sharing_one(engine, path):
    context = multiprocessing.get_context(START_METHODS[0])
    run_processes(context, 4, create_and_write, path, context.Barrier(4))
    assert Wire(engine).get() == item(n=4)


def test_token_sent_by_many_threads_at_once_applies_once(wire):
    add = action("Update", item(), UpdateExpression="ADD n :one", **values(one=1))
    race(20, lambda _: wire.transact(add, ClientRequestToken="t"))
    assert wire.get() == item(n=1)


def test_reader_never_sees_half_a_transaction(wire):
    def work(number):
        for step in range(100):
            if number:
                assert len({found["n"]["N"] for found in wire.everything()}) <= 1
            else:
                wire.fill(item(sk=sk, n=step) for sk in "abcdef")

    race(3, work)


def test_write_that_misses_its_turn_is_throttled_while_reads_go_on(wire, path):
    body = json.dumps({"TableName": TABLE, "Item": item()}).encode()
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        # One thread waits for the file, and the others for that thread.
        replies = race(3, lambda _: wire.engine.handle("PutItem", body, timeout=0.05))
        assert wire.get() is None
    assert {Answer(json.loads(reply)).code for _, reply in replies} == {"ThrottlingException"}
    assert wire.get() is None
    assert wire.engine.handle("PutItem", body, timeout=0)[0] == 200


def test_snapshot_holds_one_state_for_its_thread_only(wire):
    wire.put(item(n=1))
    with wire.engine.snapshot():
        assert race(1, lambda _: (wire.put(item(n=2)), wire.get())[1]) == [item(n=2)]
        with wire.engine.snapshot():
            wire.put(item(sk="own write"))
        assert wire.everything() == [item(n=1)]
    assert wire.everything() == [item(sk="own write"), item(n=2)]


def test_error_inside_a_snapshot_ends_it_and_is_not_blamed_on_the_file(wire):
    with pytest.raises(FileNotFoundError), wire.engine.snapshot():
        raise FileNotFoundError
    wire.put(item())
    assert wire.get() == item()


def test_short_lived_threads_leave_few_connections_open_and_close_leaves_none(engine, monkeypatch):
    opened, connect = [], file.connect

    def recording(path):
        opened.append(connection := connect(path))
        return connection

    def is_open(connection):
        with suppress(sqlite3.ProgrammingError):
            return connection.total_changes >= 0
        return False

    def hold_a_connection(_):
        with engine.snapshot():
            together.wait(60)

    monkeypatch.setattr(file, "connect", recording)
    together = threading.Barrier(30)
    race(30, hold_a_connection)
    assert (len(opened), sum(map(is_open, opened))) == (30, pool.MAX_IDLE)
    engine.close()
    assert not any(map(is_open, opened))


@needs_fork
def test_parent_that_closes_does_not_take_the_log_from_under_its_child(wire):
    context = multiprocessing.get_context("fork")
    step = context.Barrier(2)

    def child():
        wire.put(item(sk="before"))
        step.wait(60)
        step.wait(60)
        wire.put(item(sk="after"))

    process = context.Process(target=child)
    process.start()
    step.wait(60)
    wire.engine.close()
    step.wait(60)
    process.join()
    assert wire.everything() == [item(sk="after"), item(sk="before")]


@needs_fork
def test_fork_while_other_threads_write_gives_a_child_that_works(wire):
    done = threading.Event()

    def keep_writing():
        while not done.is_set():
            wire.put(item(sk="busy"))

    writers = [threading.Thread(target=keep_writing) for _ in range(2)]
    for writer in writers:
        writer.start()
    try:
        context = multiprocessing.get_context("fork")
        run_processes(context, 5, lambda: wire.update("ADD n :one", one=1))
    finally:
        done.set()
        for writer in writers:
            writer.join()
    assert wire.get() == item(n=5)


@needs_fork
def test_child_forked_during_a_snapshot_is_refused(wire, monkeypatch):
    def child():
        with pytest.raises(StorageError, match="forked"):
            wire.put(item())

    monkeypatch.setattr(pool, "FORK_WAIT_SECONDS", 0.01)
    with wire.engine.snapshot():
        run_processes(multiprocessing.get_context("fork"), 1, child)
