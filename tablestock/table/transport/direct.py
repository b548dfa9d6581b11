"""The embedded backend: no profile, credentials, socket or botocore."""

from pathlib import Path

from tablestock.embedded import Engine, StorageError
from tablestock.table.errors import Misconfigured
from tablestock.table.transport.protocol import Json, Reply, decode, encode


class DirectTransport:
    def __init__(self, file: Path) -> None:
        self.engine = Engine(file)

    def open(self) -> None:
        """The engine opens its file when it is first asked."""

    def whereabouts(self) -> str:
        return f"in {self.engine.path}"

    def send(self, operation: str, request: Json, timeout: float) -> Reply:
        try:
            status, body = self.engine.handle(operation, encode(request), timeout)
        except StorageError as error:
            raise Misconfigured(str(error)) from error
        return Reply(status, decode(body))

    def close(self) -> None:
        self.engine.close()
