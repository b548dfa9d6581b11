"""The engine's public face: DynamoDB requests in, DynamoDB replies out."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tablestock.embedded import wire
from tablestock.embedded.database import Access, Database
from tablestock.embedded.errors import Locked, RequestError, StorageError

DEFAULT_TIMEOUT = 10.0


class Engine:
    """The tables in one file, which any number of threads and processes may share.

    Nothing is opened, or created, before the first request.
    """

    def __init__(self, path: Path) -> None:
        # Imported here, so that code which only checks items, on AWS too, never loads moto.
        from tablestock.embedded.operations import OPERATIONS

        self._operations = OPERATIONS
        self.path = path.absolute()
        self._database = Database(self.path)

    def handle(
        self, operation: str, body: bytes, timeout: float = DEFAULT_TIMEOUT
    ) -> tuple[int, bytes]:
        """Answer one request with an HTTP status and JSON. A write is on disk when this returns.

        A write that has not had its turn within `timeout` seconds is answered with a
        ThrottlingException. Raises `StorageError` if the file cannot be used.
        """
        try:
            if operation not in self._operations:
                raise RequestError(
                    "UnknownOperationException",
                    f"The embedded engine does not support the operation {operation}. "
                    f"It supports {', '.join(sorted(self._operations))}.",
                )
            reply = self._operations[operation](wire.decode(body), Access(self._database, timeout))
        except RequestError as error:
            return 400, wire.encode(error.reply())
        return 200, wire.encode(reply)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Show this thread's reads the tables as they are now, while writers go on.

        The thread's own writes are committed as usual, and its reads do not see them either.
        """
        with ExitStack() as stack:
            try:
                stack.enter_context(self._database.snapshot(time.monotonic() + DEFAULT_TIMEOUT))
            except Locked:
                raise StorageError(
                    f"{self.path} is locked by another program. Close that and try again."
                ) from None
            yield

    def close(self) -> None:
        """Close the connections that no request is using. A later request opens a new one."""
        self._database.close()
