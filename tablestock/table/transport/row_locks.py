"""A queue for each row, so that the threads of one process never cancel each other's writes.

DynamoDB cancels a write that meets a transaction on any row, even one that is only checked.
Plain writes never meet each other, so they may go side by side.
"""

import threading

from tablestock.table.schema.tables import table_named
from tablestock.table.transport.protocol import Json

Row = tuple[str, tuple[str, ...]]

TRANSACTION = "TransactWriteItems"
WRITES = {"PutItem", "UpdateItem", "DeleteItem", TRANSACTION}


def rows_of(operation: str, request: Json) -> set[Row]:
    """The rows that a write touches. A read touches none."""
    if operation not in WRITES:
        return set()
    if operation != TRANSACTION:
        return {_row(request)}
    return {_row(part) for action in request["TransactItems"] for part in action.values()}


def _row(part: Json) -> Row:
    name, item = part["TableName"], part.get("Key") or part["Item"]
    table = table_named(name)
    return name, tuple([table.text_of(key, item) for key in table.keys])


class Queues:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.by_row: dict[Row, list[Turn]] = {}


class Turn:
    """One write's place in the queues of all its rows.

    It joins them in one step, so any two writes stand in the same order in every queue that they
    share: first come is first served, and no circle of waiting can form.
    """

    def __init__(self, queues: Queues, rows: set[Row], *, exclusive: bool) -> None:
        self._queues = queues
        self._rows = rows
        self._exclusive = exclusive
        self._thread = threading.get_ident()
        self._queued = False
        self._ahead: set[Turn] = set()
        self._behind: list[Turn] = []
        # Made only if it has to wait, which few writes do.
        self._come: threading.Event | None = None

    def take(self, timeout: float) -> bool:
        """Join the queues, unless it is in them, and say whether its turn came in time."""
        if not self._queued:
            self._join()
        return self._come is None or self._come.wait(timeout)

    def leave(self) -> None:
        if not self._queued:
            return
        with self._queues.lock:
            for row in self._rows:
                self._queues.by_row[row].remove(self)
                if not self._queues.by_row[row]:
                    del self._queues.by_row[row]
            for other in self._ahead:
                other._behind.remove(self)
            for other in self._behind:
                other._ahead.remove(self)
                if other._come and not other._ahead:
                    other._come.set()
            self._queued, self._ahead, self._behind = False, set(), []

    def _join(self) -> None:
        with self._queues.lock:
            for row in self._rows:
                queue = self._queues.by_row.setdefault(row, [])
                self._ahead.update(filter(self._meets, queue))
                queue.append(self)
            for other in self._ahead:
                other._behind.append(self)
            self._queued = True
            self._come = threading.Event() if self._ahead else None

    def _meets(self, other: "Turn") -> bool:
        # A thread that waited for itself would wait for ever.
        return (self._exclusive or other._exclusive) and other._thread != self._thread
