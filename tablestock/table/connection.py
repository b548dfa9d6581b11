"""The table in use, and the one function through which every DynamoDB call goes."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from botocore import xform_name
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.parsers import ResponseParserError

from tablestock.table import clients, schema, usage
from tablestock.table.errors import Busy, Misconfigured, TableMissing, Unavailable
from tablestock.table.faults import ConditionFailed, Transient, interpret
from tablestock.table.retries import off_the_clock, tries
from tablestock.table.settings import TableSettings

if TYPE_CHECKING:
    from tablestock.embedded import Engine

# A stalled try must leave time for another within the deadline.
LONGEST_TRY = 3.0


class Table:
    def __init__(self, settings: TableSettings) -> None:
        self.settings = settings
        self.name = settings.table
        self.engine: Engine | None = None
        if settings.embedded:
            # Imported here, so that a server on AWS never loads moto.
            from tablestock import embedded

            self.engine = embedded.Engine(settings.file)
        self._clients: dict[int, Any] = {}
        self._lock = threading.Lock()

    def __str__(self) -> str:
        if self.engine:
            return f"table “{self.name}” on the embedded backend, in {self.settings.file}"
        return f"table “{self.name}” on the aws backend, at {self.client.meta.endpoint_url}"

    @property
    def client(self) -> Any:
        """One for each process: a fork must not share its parent's sockets."""
        pid = os.getpid()
        if client := self._clients.get(pid):
            return client
        with off_the_clock(), self._lock:
            if pid not in self._clients:
                self._clients[pid] = self._new_client()
            return self._clients[pid]

    def call(
        self,
        operation: str,
        *,
        wait: bool = True,
        resend: dict[str, Any] | None = None,
        **params: Any,
    ) -> dict[str, Any]:
        """Send one request, as boto3 would, and again while it fails for a passing reason.

        Unless `wait`, meeting another transaction raises `Busy`. Once a try may have been
        carried out, later ones are sent with the parameters in `resend` replaced.
        """
        try:
            return self._call(operation, params, wait, resend or {})
        except TableMissing:
            if not self.engine or operation in schema.OPERATIONS:
                raise
        with off_the_clock():
            schema.create_table(self)
        return self._call(operation, params, wait, resend or {})

    def snapshot(self) -> AbstractContextManager[object]:
        """Make this thread's reads see one state. Only the embedded engine can."""
        if not self.engine:
            return nullcontext()
        # The table cannot be created from inside a snapshot.
        schema.create_table(self)
        return self.engine.snapshot()

    def close(self) -> None:
        if client := self._clients.pop(os.getpid(), None):
            client.close()
        if self.engine:
            self.engine.close()

    def _new_client(self) -> Any:
        try:
            return clients.embedded_client(self.engine) if self.engine else clients.aws_client()
        except (BotoCoreError, ValueError) as error:
            raise Misconfigured(
                f"DynamoDB cannot be used: {str(error).rstrip('.')}. "
                "Check AWS_DEFAULT_REGION, AWS_PROFILE and AWS_ENDPOINT_URL_DYNAMODB."
            ) from error

    def _call(
        self, operation: str, params: dict[str, Any], wait: bool, resend: dict[str, Any]
    ) -> dict[str, Any]:
        if operation not in schema.OPERATIONS:
            params["ReturnConsumedCapacity"] = "TOTAL"
        send = getattr(self.client, xform_name(operation))
        last, in_doubt = Transient("the deadline passed"), False
        for left in tries(self.settings.deadline):
            clients.try_timeout.set(min(left, LONGEST_TRY))
            usage.record(call=operation)
            try:
                reply: dict[str, Any] = send(**(params | resend if in_doubt else params))
            except (ClientError, BotoCoreError, ResponseParserError) as error:
                fault = interpret(error, operation, self.name, in_doubt)
                if isinstance(fault, Transient):
                    last, in_doubt = fault, in_doubt or fault.in_doubt
                    last.__cause__ = error
                    if not (wait or in_doubt) and "TransactionConflict" in str(fault):
                        raise Busy(str(fault)) from error
                    continue
                if isinstance(error, NoCredentialsError):
                    # A client remembers that it found none, even if they turn up later.
                    self._clients.clear()
                usage.record(conflicts=isinstance(fault, ConditionFailed))
                raise fault from error
            usage.record(capacity=_capacity(reply))
            return reply
        raise self.unavailable(str(last)) from last.__cause__

    def unavailable(self, cause: str) -> Unavailable:
        return Unavailable(
            f"The table “{self.name}” is unavailable ({cause}). It is safe to try again."
        )


def _capacity(reply: dict[str, Any]) -> float:
    consumed = reply.get("ConsumedCapacity") or []
    parts = consumed if isinstance(consumed, list) else [consumed]
    return float(sum(part.get("CapacityUnits", 0) for part in parts))


_settings: TableSettings | None = None
_table: Table | None = None
_opening = threading.Lock()


def configure(settings: TableSettings) -> None:
    """Name the table for this process. Nothing is opened until it is used."""
    global _settings, _table
    _settings, _table = settings, None


def current_table() -> Table:
    global _table
    if _table is None:
        if _settings is None:
            raise Misconfigured("No table is configured. Add “tablestock” to INSTALLED_APPS.")
        # Or each of the threads that start together would build a client and a write queue.
        with _opening:
            _table = _table or Table(_settings)
    return _table


@atexit.register
def _close() -> None:
    # The last to close the embedded file folds its log back in, which leaves a single file.
    if _table:
        _table.close()


@contextmanager
def using(settings: TableSettings) -> Iterator[Table]:
    """Point the whole process at another table for the length of the block."""
    global _table
    previous, table = _table, Table(settings)
    _table = table
    try:
        yield table
    finally:
        _table = previous
        table.close()
