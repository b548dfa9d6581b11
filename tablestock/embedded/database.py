"""SQLite transactions, which are the engine's lock and its rollback."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TypeVar

from tablestock.embedded import file
from tablestock.embedded.errors import DamagedRow, Locked
from tablestock.embedded.pool import Pool
from tablestock.embedded.store import Store

# SQLite's own busy handler backs off to 100 ms, during which other writers take turn after turn.
# A write holds the lock for about one fsync, so asking often is what makes the hand-over quick.
POLL_SECONDS = 0.0002
SLOW_POLL_SECONDS = 0.005
SLOW_POLL_AFTER_SECONDS = 0.5
SWEEP_EVERY_SECONDS = 60.0

T = TypeVar("T")


class _Thread(threading.local):
    snapshot: Store | None = None


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._pool = Pool(path)
        self._thread = _Thread()
        self._next_sweep = 0.0

    @contextmanager
    def read(self, deadline: float) -> Iterator[Store]:
        if self._thread.snapshot:
            with self._diagnosing():
                yield self._thread.snapshot
        else:
            with self._transaction("BEGIN", deadline) as store:
                yield store

    @contextmanager
    def write(self, deadline: float) -> Iterator[Store]:
        # Threads queue here, so that only one for each process polls the file.
        lock = self._pool.write_lock
        if not lock.acquire(timeout=max(0.0, deadline - time.monotonic())):
            raise Locked
        try:
            with self._transaction("BEGIN IMMEDIATE", deadline) as store:
                now = time.monotonic()
                swept_all = now >= self._next_sweep and store.sweep()
                yield store
            if swept_all:
                self._next_sweep = now + SWEEP_EVERY_SECONDS
        finally:
            lock.release()

    @contextmanager
    def snapshot(self, deadline: float) -> Iterator[None]:
        if self._thread.snapshot:
            yield
            return
        # Not `_transaction`: an OSError in the caller's block is not about our file.
        with self._diagnosing():
            connection = _patiently(lambda: self._begin("BEGIN"), deadline)
        self._thread.snapshot = Store(connection)
        try:
            yield
        finally:
            self._thread.snapshot = None
            self._end(connection)

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _transaction(self, begin: str, deadline: float) -> Iterator[Store]:
        with self._diagnosing():
            connection = _patiently(lambda: self._begin(begin), deadline)
            try:
                yield Store(connection)
                connection.commit()
            finally:
                self._end(connection)

    def _begin(self, begin: str) -> sqlite3.Connection:
        connection = self._pool.take()
        try:
            connection.execute(begin)
            # This first read also fixes the state that the rest of the transaction sees.
            file.check_version(connection.execute("PRAGMA user_version").fetchone()[0], self.path)
        except BaseException:
            self._end(connection)
            raise
        return connection

    def _end(self, connection: sqlite3.Connection) -> None:
        try:
            connection.rollback()
        except sqlite3.Error:
            # Closing rolls back too, and the error that brought us here is the one to report.
            self._pool.give_back(connection, reuse=False)
        else:
            self._pool.give_back(connection)

    @contextmanager
    def _diagnosing(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, DamagedRow) as error:
            # Idle connections would keep the fault, such as being read-only, after its cure.
            self._pool.close()
            raise file.diagnose(error, self.path) from error


def _patiently(attempt: Callable[[], T], deadline: float) -> T:
    started = time.monotonic()
    while True:
        try:
            return attempt()
        except sqlite3.OperationalError as error:
            if file.result_code(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL):
                raise
        now = time.monotonic()
        if now >= deadline:
            raise Locked
        time.sleep(POLL_SECONDS if now - started < SLOW_POLL_AFTER_SECONDS else SLOW_POLL_SECONDS)


class Access:
    """One request's way into the database, bounded by its deadline."""

    def __init__(self, database: Database, timeout: float) -> None:
        self._database = database
        self._deadline = time.monotonic() + timeout

    def read(self) -> AbstractContextManager[Store]:
        return self._database.read(self._deadline)

    def write(self) -> AbstractContextManager[Store]:
        return self._database.write(self._deadline)
