"""A DynamoDB engine in one SQLite file, safe across threads and processes."""

from tablestock.embedded.definitions import ItemChecker
from tablestock.embedded.engine import Engine
from tablestock.embedded.errors import StorageError

__all__ = ["Engine", "ItemChecker", "StorageError"]
