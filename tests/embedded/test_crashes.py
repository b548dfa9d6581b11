"""Real processes meet real failures, and no acknowledged order is lost."""

import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tablestock.embedded import Engine
from tests.embedded.writer import order
from tests.support.commands import ROOT
from tests.support.wire import Wire

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


@pytest.fixture
def start():
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "tests.embedded.writer", *arguments]
        processes.append(subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def audited_orders(path):
    """The stored orders, once the file has proved sound and able to take another."""
    wire = Wire(Engine(path))
    order(wire, "afterwards")
    orders = {found["SK"]["S"] for found in wire.everything() if "note" in found}
    assert int(wire.get()["sold"]["N"]) == len(orders)
    assert wire.call("DescribeTable")["Table"]["ItemCount"] == len(orders) + 1
    wire.engine.close()
    with closing(sqlite3.connect(path)) as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return orders - {"afterwards"}


@pytest.mark.slow
def test_killing_four_busy_writers_loses_no_acknowledged_order(wire, path, start):
    wire.engine.close()
    writers = [start(path, name) for name in "abcd"]
    acknowledged = {writer.stdout.readline().strip() for writer in writers for _ in range(25)}
    for writer in writers:
        writer.kill()
    for writer in writers:
        acknowledged.update(writer.stdout.read().split())
    orders = audited_orders(path)
    assert acknowledged <= orders
    # Each may have died between its commit and its print.
    assert len(orders - acknowledged) <= len(writers)


def test_writer_killed_halfway_through_a_transaction_leaves_neither_half_nor_lock(
    wire, path, start
):
    writer = start(path, "a", "stall_between_two_writes")
    assert [writer.stdout.readline().strip() for _ in range(4)] == ["a-0", "a-1", "a-2", "stalled"]
    writer.kill()
    assert audited_orders(path) == {"a-0", "a-1", "a-2"}


@posix
def test_file_that_cannot_grow_names_the_disk_and_keeps_every_order(wire, path, start):
    wire.engine.close()
    *acknowledged, message = start(path, "a", "limit_file_size").stdout.read().splitlines()
    assert str(path) in message
    assert "disk is full" in message
    assert acknowledged
    assert audited_orders(path) == set(acknowledged)


@posix
@pytest.mark.parametrize(
    ("name", "file_mode", "folder_mode", "cause"),
    [
        ("table", 0o444, 0o777, "is read-only"),
        ("table", 0o666, 0o555, "is read-only"),
        ("table", 0o000, 0o777, "cannot be opened"),
        ("new/table", 0o666, 0o555, "cannot be created"),
    ],
)
def test_missing_permission_is_named(start, name, file_mode, folder_mode, cause):
    # Not tmp_path, which no other user can enter.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        Wire(Engine(path)).create().engine.close()
        before = path.read_bytes()
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        message = start(Path(folder, name), "a", "give_up_root").stdout.read()
        path.parent.chmod(0o700)
        path.chmod(0o600)
        assert message.startswith(f"{Path(folder, name)} {cause}")
        assert path.read_bytes() == before
