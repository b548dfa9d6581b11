"""The table in use, and the one function through which every DynamoDB call goes."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from tablestock.extras import require_extra
from tablestock.table import faults
from tablestock.table.errors import Misconfigured, TableMissing, Unavailable
from tablestock.table.schema import tables
from tablestock.table.schema.keys import DERIVED
from tablestock.table.schema.tables import Schema, table_named
from tablestock.table.settings import TableSettings
from tablestock.table.transport import retries
from tablestock.table.transport.calls import Call
from tablestock.table.transport.protocol import Json, Transport, tables_of
from tablestock.table.transport.row_locks import TRANSACTION, Queues, Turn, rows_of

if TYPE_CHECKING:
    from tablestock.embedded import Engine

# Short, as load balancers give up after a few seconds.
PING_SECONDS = 2


class Connection:
    """The way to DynamoDB or to the embedded engine. Its `name` is that of our own table."""

    def __init__(self, settings: TableSettings) -> None:
        self.settings = settings
        self.name = settings.table
        self.embedded = settings.embedded
        self.engine: Engine | None = None
        self.transport: Transport
        self._queues = Queues()
        # Imported here, so that a server on AWS never loads moto, nor a local one boto3.
        if self.embedded:
            require_extra("embedded")
            from tablestock.table.transport.direct import DirectTransport

            self.transport = direct = DirectTransport(settings.file)
            self.engine = direct.engine
        else:
            from tablestock.table.transport.aws import AwsTransport

            self.transport = AwsTransport()

    def __str__(self) -> str:
        backend = f"the {self.settings.backend} backend"
        return f"table “{self.name}” on {backend}, {self.transport.whereabouts()}"

    def name_of(self, table: Schema) -> str:
        return table.name or self.name

    def call(
        self,
        operation: str,
        *,
        wait: bool = True,
        resend: Json | None = None,
        checks: Sequence[Callable[[], object]] = (),
        **params: Any,
    ) -> Json:
        """Send one request, as boto3 would, and again while it fails for a passing reason.

        Unless `wait`, meeting another transaction raises `Busy`. Once a try may have been
        carried out, later ones are sent with the parameters in `resend` replaced. Until then,
        `checks` are called just before each try.
        """
        if operation not in tables.OPERATIONS:
            params["ReturnConsumedCapacity"] = "TOTAL"
        try:
            return self._prepared(operation, params).run(
                wait=wait, resend=resend or {}, checks=checks
            )
        except TableMissing:
            if not self.embedded or operation in tables.OPERATIONS:
                raise
        with retries.off_the_clock():
            for name in tables_of(params):
                tables.create_table(self, None, table_named(name))
        return self._prepared(operation, params).run(wait=wait, resend=resend or {}, checks=checks)

    def create(self, provisioned: tuple[int, int] | None = None) -> bool:
        """Create the table and wait for it. Returns False, changing nothing, if it exists."""
        return tables.create_table(self, provisioned)

    def is_empty(self) -> bool:
        """Index entries are nobody's data, and do not count. It scans: for commands only."""
        params: Json = {"TableName": self.name, "ConsistentRead": True, "Limit": 10}
        while True:
            page = self.call("Scan", **params)
            if any(not item["PK"]["S"].startswith(DERIVED) for item in page["Items"]):
                return False
            if not page.get("LastEvaluatedKey"):
                return True
            params["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def ping(self) -> None:
        """Raise `Unavailable` unless the table answers a read within two seconds."""
        key = {"PK": {"S": "HEALTH"}, "SK": {"S": "HEALTH"}}
        with self.deadline(PING_SECONDS):
            self.call("GetItem", TableName=self.name, Key=key, ConsistentRead=True)

    def deadline(self, seconds: float | None) -> AbstractContextManager[None]:
        """Give the block's calls one deadline between them. With `None`, each has its own."""
        return retries.deadline(seconds)

    def snapshot(self) -> AbstractContextManager[object]:
        """Make this thread's reads see one state. Only the embedded engine can."""
        if not self.engine:
            return nullcontext()
        # A table cannot be created or upgraded from inside a snapshot.
        for table in (tables.OWN, *tables.declared_tables):
            tables.create_table(self, table=table)
        for check in before_reading:
            check()
        return self.engine.snapshot()

    def close(self) -> None:
        self.transport.close()

    def unavailable(self, cause: str) -> Unavailable:
        return faults.unavailable(self.name, cause)

    def _prepared(self, operation: str, params: Json) -> Call:
        # The embedded engine queues its writers itself, and never cancels one for meeting another.
        rows = None if self.embedded else rows_of(operation, params)
        turn = Turn(self._queues, rows, exclusive=operation == TRANSACTION) if rows else None
        self.transport.open()
        return Call(self.transport, self.settings, operation, params, turn)


# Each may raise, if our own table is not fit to be read.
before_reading: list[Callable[[], object]] = []
_settings: TableSettings | None = None
_configured: Connection | None = None
# In place of the configured one: that of a `using` block, or else that of a running test.
_in_use: Connection | None = None
_stand_in: Callable[[], Connection | None] | None = None
_opening = threading.Lock()


def configure(
    settings: TableSettings, stand_in: Callable[[], Connection | None] | None = None
) -> None:
    """Name the table for this process. Nothing is opened until it is used."""
    global _settings, _configured, _stand_in
    _settings, _configured, _stand_in = settings, None, stand_in


def current_table() -> Connection:
    global _configured
    if connection := _in_use or (_stand_in and _stand_in()) or _configured:
        return connection
    if _settings is None:
        raise Misconfigured("No table is configured. Add “tablestock” to INSTALLED_APPS.")
    # Or each of the threads that start together would build a client and a write queue.
    with _opening:
        _configured = _configured or Connection(_settings)
        return _configured


@atexit.register
def _close() -> None:
    # The last to close the embedded file folds its log back in, which leaves a single file.
    if _configured:
        _configured.close()


@contextmanager
def using(settings: TableSettings) -> Iterator[Connection]:
    """Point the whole process at another table for the length of the block."""
    global _in_use
    previous, connection = _in_use, Connection(settings)
    _in_use = connection
    try:
        yield connection
    finally:
        _in_use = previous
        connection.close()
