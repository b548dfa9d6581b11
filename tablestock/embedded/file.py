"""The SQLite file: its format, opening it, and saying what is wrong with it."""

import os
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

from tablestock.embedded.errors import DamagedRow, StorageError
from tablestock.embedded.keys import joined

APPLICATION_ID = int.from_bytes(b"TbSk")
FORMAT_VERSION = 2

_SCHEMA = (
    """CREATE TABLE tables (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        description TEXT NOT NULL,
        ttl_attribute TEXT,
        ttl_changed REAL,
        item_count INTEGER NOT NULL DEFAULT 0,
        byte_count INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE items (
        id INTEGER PRIMARY KEY,
        table_id INTEGER NOT NULL,
        position BLOB NOT NULL,
        expires REAL,
        size INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        body BLOB NOT NULL
    )""",
    "CREATE UNIQUE INDEX items_by_position ON items (table_id, position)",
    """CREATE TABLE entries (
        table_id INTEGER NOT NULL,
        index_name TEXT NOT NULL,
        position BLOB NOT NULL,
        item_id INTEGER NOT NULL,
        PRIMARY KEY (table_id, index_name, position)
    ) WITHOUT ROWID""",
    "CREATE INDEX items_by_expiry ON items (expires) WHERE expires IS NOT NULL",
    # Running totals, so that DescribeTable does not count rows.
    """CREATE TRIGGER count_insert AFTER INSERT ON items BEGIN
        UPDATE tables SET item_count = item_count + 1, byte_count = byte_count + new.size
        WHERE id = new.table_id;
    END""",
    """CREATE TRIGGER count_update AFTER UPDATE OF size ON items WHEN new.size != old.size BEGIN
        UPDATE tables SET byte_count = byte_count + new.size - old.size WHERE id = new.table_id;
    END""",
    """CREATE TRIGGER count_delete AFTER DELETE ON items BEGIN
        UPDATE tables SET item_count = item_count - 1, byte_count = byte_count - old.size
        WHERE id = old.table_id;
    END""",
    """CREATE TABLE IF NOT EXISTS tokens (
        token BLOB NOT NULL UNIQUE, digest BLOB NOT NULL, used REAL NOT NULL
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)

# Format 1 knew one schema, and had a column for each of its keys.
_FROM_FORMAT_1 = (
    "DROP TRIGGER count_insert",
    "DROP TRIGGER count_update",
    "DROP TRIGGER count_delete",
    "DROP INDEX items_by_key",
    "DROP INDEX items_by_gsi1",
    "DROP INDEX items_by_expiry",
    "ALTER TABLE tables RENAME TO old_tables",
    "ALTER TABLE items RENAME TO old_items",
    *_SCHEMA,
    """INSERT INTO tables (id, name, description, ttl_attribute, ttl_changed)
    SELECT id, name, description, ttl_attribute, ttl_changed FROM old_tables""",
    """INSERT INTO items
    SELECT rowid, table_id, joined(pk, sk), expires, size, checksum, body FROM old_items""",
    """INSERT INTO entries
    SELECT table_id, 'GSI1', joined(gsi1, sk, pk), rowid FROM old_items WHERE gsi1 IS NOT NULL""",
    "DROP TABLE old_items",
    "DROP TABLE old_tables",
)
# What brings a file of each format up to date. A blank one has format 0.
_UPGRADES = {0: _SCHEMA, 1: _FROM_FORMAT_1}

# On POSIX, closing any descriptor of a file drops every lock that the process has on it. So no
# thread may connect while another still holds the descriptor with which it created the file.
_creating = threading.Lock()


def connect(path: Path) -> sqlite3.Connection:
    """Open the file, creating or upgrading it. Never waits: a busy file raises SQLITE_BUSY."""
    with _creating:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        outdated = _format(connection, path) in _UPGRADES
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        # Where fsync stops at the drive's cache, as on macOS, ask for the real thing.
        connection.execute("PRAGMA fullfsync = ON")
        connection.execute(f"PRAGMA journal_size_limit = {16 * 2**20}")
        if outdated:
            connection.create_function("joined", -1, joined)
            # One transaction, so a process that is killed leaves the file as it was.
            connection.execute("BEGIN IMMEDIATE")
            for statement in _UPGRADES.get(_format(connection, path), ()):
                connection.execute(statement)
            connection.execute("COMMIT")
    except BaseException:
        connection.close()
        raise
    return connection


def _format(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format. Raises unless it is blank, or ours."""
    owner, version, objects = connection.execute(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
        FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if not (owner or version or objects):
        return 0
    if owner != APPLICATION_ID:
        raise StorageError(
            f"{path} is a database of another program, not a Tablestock file. It was left as it "
            "is. Move it away, or choose another data folder."
        )
    check_version(version, path)
    return int(version)


def check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} has format {version}, which is newer than this Tablestock can read (format "
            f"{FORMAT_VERSION}). It was left as it is. Upgrade Tablestock."
        )


def result_code(error: BaseException) -> int:
    """SQLite's primary result code, without the extended part."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


_RESTORE = "Keep a copy of it, then restore a backup"
_DIAGNOSES = {
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "is read-only. Give this user write access to it and to its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it is a file, and that this user may "
    "read and write it and its folder",
    sqlite3.SQLITE_CORRUPT: f"is corrupt. {_RESTORE}",
    sqlite3.SQLITE_NOTADB: f"is corrupt, or is not a Tablestock file. {_RESTORE}",
    sqlite3.SQLITE_IOERR: "could not be read or written. Check whether the disk is full, over "
    "its quota or failing",
}


def diagnose(error: sqlite3.Error | OSError | DamagedRow, path: Path) -> StorageError:
    if isinstance(error, OSError):
        diagnosis = "cannot be created. Check that its folder is writable and the disk has room"
    elif isinstance(error, DamagedRow):
        diagnosis = _DIAGNOSES[sqlite3.SQLITE_CORRUPT]
    else:
        diagnosis = _DIAGNOSES.get(result_code(error), f"cannot be used. {_RESTORE}")
    return StorageError(f"{path} {diagnosis}. ({error})")
