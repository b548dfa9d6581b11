import os
import re
import sqlite3
import stat
from contextlib import closing

import pytest
from moto.dynamodb.parsing.reserved_keywords import ReservedKeywords

from tablestock.embedded import Engine, StorageError, file
from tests.support.wire import Wire, item


def run_sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as sql:
        sql.execute(statement)


def refused(path, cause):
    return pytest.raises(StorageError, match=f"{re.escape(str(path))}.*{cause}")


def assert_refused_untouched(path, cause):
    before, engine = path.read_bytes(), Engine(path)
    with refused(path, cause):
        Wire(engine).put(item())
    with refused(path, cause), engine.snapshot():
        pass
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_nothing_is_created_before_the_first_request(path):
    Engine(path).close()
    assert not path.parent.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_folder_file_and_log_are_private_to_their_owner(wire, path):
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert [stat.S_IMODE(part.stat().st_mode) for part in path.parent.iterdir()] == [0o600] * 3


def test_every_commit_is_synced(path):
    with closing(file.connect(path)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert connection.execute("PRAGMA synchronous").fetchone() == (2,)


def test_closed_file_holds_everything_by_itself(wire, path):
    wire.put(item(a=1))
    wire.engine.close()
    assert list(path.parent.iterdir()) == [path]
    assert wire.get() == item(a=1)


def test_newer_format_is_refused_untouched(wire, path):
    wire.engine.close()
    run_sql(path, f"PRAGMA user_version = {file.FORMAT_VERSION + 1}")
    assert_refused_untouched(path, "newer.*Upgrade")


def test_running_engine_stops_when_another_upgrades_the_file(wire, path):
    run_sql(path, f"PRAGMA user_version = {file.FORMAT_VERSION + 1}")
    with refused(path, "newer"):
        wire.put(item())


def test_database_of_another_program_is_refused_untouched(path):
    path.parent.mkdir()
    run_sql(path, "CREATE TABLE items (name)")
    assert_refused_untouched(path, "another program")


def test_file_that_is_no_database_is_refused_untouched(path):
    path.parent.mkdir()
    path.write_text("name,price\n" * 100)
    assert_refused_untouched(path, "not a Tablestock file")


def test_folder_in_place_of_the_file_is_named(engine, path):
    path.mkdir(parents=True)
    with refused(path, "cannot be opened"):
        Wire(engine).get()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
        lambda data: data.replace(b'"N":"1234"', b'"N":"9234"'),
    ],
    ids=["truncated", "overwritten", "one digit changed"],
)
def test_corruption_is_reported_rather_than_served(wire, path, damage):
    wire.fill(item(sk=str(n), stock=1200 + n, note="x" * 500) for n in range(100))
    wire.engine.close()
    path.write_bytes(damage(path.read_bytes()))
    with refused(path, "is corrupt.*restore a backup"):
        wire.everything()


def test_corrupt_table_description_is_reported(wire, path):
    run_sql(path, "UPDATE tables SET description = substr(description, 2)")
    with refused(path, "is corrupt"):
        wire.call("DescribeTable")


def test_full_disk_fails_the_whole_write_and_the_engine_recovers(wire, path, monkeypatch):
    connect = file.connect

    def without_room(path):
        connection = connect(path)
        # SQLite then fails as it does when the system says that no space is left.
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    wire.put(item())
    wire.engine.close()
    large = [item(sk="a"), item(sk="b", note="x" * 100_000)]
    with monkeypatch.context() as patch:
        patch.setattr(file, "connect", without_room)
        with refused(path, "disk is full"):
            wire.fill(large)
    assert wire.everything() == [item()]
    wire.fill(large)
    assert len(wire.everything()) == 3


def test_error_in_reading_the_engines_own_files_is_not_blamed_on_the_expression(wire, monkeypatch):
    def unreadable():
        raise PermissionError(13, "Permission denied", "reserved_keywords.txt")

    monkeypatch.setattr(ReservedKeywords, "get_reserved_keywords", unreadable)
    with pytest.raises(StorageError, match="Permission denied"):
        wire.update("SET never_parsed_before = :one", one=1)
