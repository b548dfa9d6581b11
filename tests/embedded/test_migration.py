"""A file of format 1 becomes one of format 2 when it is opened, whole or not at all."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from tablestock.embedded import Engine, file
from tests.support.commands import ROOT
from tests.support.wire import Wire

# Dies before the statement that begins with its second argument.
KILLED = """
import os, signal, sqlite3, sys
from pathlib import Path
from tablestock.embedded import file

def connect(*args, connect=sqlite3.connect, **options):
    connection = connect(*args, **options)
    # Pages then reach the log before the commit, as those of a large file do.
    connection.execute("PRAGMA cache_size = 1")
    die = lambda sql: sql.startswith(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL)
    connection.set_trace_callback(die)
    return connection

sqlite3.connect = connect
file.connect(Path(sys.argv[1]))
"""


def rows(path, query):
    with closing(sqlite3.connect(path)) as sql:
        return sql.execute(query).fetchall()


@pytest.fixture(params=["format-1.sqlite3", "layout-2.sqlite3"])
def old(request, path):
    """What a released file holds, read with the SQL of its own format."""
    path.parent.mkdir()
    shutil.copy(ROOT / "tests" / "stored" / request.param, path)
    assert rows(path, "PRAGMA user_version") == [(1,)]
    ((name, count, size),) = rows(path, "SELECT name, item_count, byte_count FROM tables")
    listed = "SELECT body FROM items WHERE gsi1 IS NOT NULL ORDER BY gsi1, sk, pk"
    return {
        "name": name,
        "totals": (count, size),
        "items": [json.loads(b) for (b,) in rows(path, "SELECT body FROM items ORDER BY pk, sk")],
        "index": [json.loads(body) for (body,) in rows(path, listed)],
    }


def read(path):
    with closing(Engine(path)) as engine:
        wire = Wire(engine)
        (name,) = wire.send("ListTables")["TableNames"]
        table = wire.send("DescribeTable", TableName=name)["Table"]
        return {
            "name": name,
            "totals": (table["ItemCount"], table["TableSizeBytes"]),
            "items": wire.send("Scan", TableName=name)["Items"],
            "index": wire.send("Scan", TableName=name, IndexName="GSI1")["Items"],
        }


def test_items_index_totals_expiry_and_tokens_are_kept(old, path):
    kept = [
        "SELECT checksum, expires FROM items ORDER BY rowid",
        "SELECT description, ttl_attribute, ttl_changed FROM tables",
        "SELECT * FROM tokens",
    ]
    before = [rows(path, query) for query in kept]
    assert old["index"]
    assert read(path) == old
    assert [rows(path, query) for query in kept] == before


def test_migrated_file_is_laid_out_as_a_new_one_and_too_new_for_earlier_releases(old, path):
    read(path)
    file.connect(new := path.with_name("new")).close()
    layout = "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'tokens' ORDER BY name"
    assert rows(path, layout) == rows(new, layout)
    assert rows(path, "PRAGMA user_version") == [(2,)]


def test_deleting_a_migrated_item_takes_it_out_of_the_index(old, path, engine):
    for item in old["index"]:
        key = {name: item[name] for name in ("PK", "SK")}
        Wire(engine).send("DeleteItem", TableName=old["name"], Key=key)
    assert rows(path, "SELECT * FROM entries") == []


@pytest.mark.parametrize("statement", ["INSERT INTO entries", "COMMIT"])
def test_killed_migration_leaves_format_1_and_runs_again(old, path, statement):
    killed = subprocess.run([sys.executable, "-c", KILLED, path, statement], cwd=ROOT, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert rows(path, "PRAGMA user_version") == [(1,)]
    assert rows(path, "SELECT count(pk) FROM items") == [(len(old["items"]),)]
    assert read(path) == old


def test_engines_that_open_the_file_together_migrate_it_once(old, path):
    barrier = Barrier(4)

    def read_together(_):
        barrier.wait()
        return read(path)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read_together, range(4))) == [old] * 4
