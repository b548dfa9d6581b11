"""DynamoDB's contention, which no local engine has, in front of an embedded table's file.

- A transaction holds all of its rows, checked ones too, for `hold` seconds.
- A write that meets a held row gets `TransactionConflict`.
- Every other call, and every such refusal, takes a quarter as long.
- Each partition key and each index key takes `cap` write units a second. A transaction costs
  double, and a refused write costs too.

The defaults are AWS's on a clock slowed ten times, so that two cores can show ratios.
`python -m benchmarks.support.contention_model FILE --port N` serves it on loopback.
"""

import argparse
import json
import threading
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tablestock.embedded import Engine
from tablestock.embedded.engine import DEFAULT_TIMEOUT
from tablestock.embedded.errors import RequestError
from tablestock.embedded.server import Server
from tablestock.embedded.values import canonical_map
from tablestock.embedded.wire import Json, encode

HOLD = 0.25
CAP = 100.0
DEADLINE = 100

TRANSACTION = "TransactWriteItems"
READS, INDEX_READS = "reads", "index reads"
_PLAIN_WRITES = {"PutItem", "UpdateItem", "DeleteItem"}

Answer = tuple[int, bytes]


class Touch(NamedTuple):
    """What a write does to one row."""

    row: tuple[str, str]
    units: int
    index_key: str | None


class Model(Engine):
    def __init__(self, file: Path, hold: float = HOLD, cap: float = CAP) -> None:
        super().__init__(file)
        self.hold, self.cap = hold, cap
        # Calls by operation, and how many ended as "committed", "conflicts" and "throttled".
        # Also READS of the table and INDEX_READS, in half units.
        self.counts: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._held: set[tuple[str, str]] = set()
        # For each key, the moment by which the units that it has spent are earned back.
        self._paid_until: dict[tuple[str, str], float] = {}

    def handle(self, operation: str, body: bytes, timeout: float = DEFAULT_TIMEOUT) -> Answer:
        started = time.monotonic()
        with self._lock:
            if operation == "Counts":
                return 200, json.dumps(self.counts).encode()
            self.counts[operation] += 1
        if operation == TRANSACTION:
            answer = self._transaction(body)
        elif operation in _PLAIN_WRITES:
            touches = self._touches([json.loads(body)])
            with self._lock:
                refusals = self._refusals(touches, factor=1)
                # Under the lock, so that no transaction takes the row between check and write.
                answer = _refused(*refusals) if any(refusals) else super().handle(operation, body)
        else:
            answer = super().handle(operation, body)
            self._meter(json.loads(body), json.loads(answer[1]))
        _sleep_until(started + self.hold / 4)
        return answer

    def _meter(self, request: Json, reply: Json) -> None:
        used = reply.get("ConsumedCapacity", [])
        units = sum(part["CapacityUnits"] for part in (used if isinstance(used, list) else [used]))
        with self._lock:
            self.counts[INDEX_READS if "IndexName" in request else READS] += int(2 * units)

    def _transaction(self, body: bytes) -> Answer:
        actions = json.loads(body)["TransactItems"]
        touches = self._touches([part for action in actions for part in action.values()])
        checked = ["ConditionCheck" in action for action in actions]
        # A check writes nothing, so it reaches no index.
        touches = [
            touch._replace(index_key=None) if check else touch
            for touch, check in zip(touches, checked, strict=True)
        ]
        rows = {touch.row for touch in touches}
        with self._lock:
            if any(refusals := self._refusals(touches, factor=2)):
                return _cancelled(refusals)
            self._held |= rows
        status, held_from = 0, time.monotonic()
        try:
            # Stored half-way, so that the engine's own time does not lengthen the hold.
            _sleep_until(held_from + self.hold / 2)
            status, reply = super().handle(TRANSACTION, body)
            _sleep_until(held_from + self.hold)
        finally:
            with self._lock:
                self._held -= rows
                self.counts["committed"] += status == 200
        return status, reply

    def _touches(self, parts: list[Json]) -> list[Touch]:
        """An update is charged by its row as it was, which is near enough."""
        touches = []
        for part in parts:
            item = part.get("Item")
            if item is None:
                request = json.dumps({"TableName": part["TableName"], "Key": part["Key"]})
                stored = json.loads(super().handle("GetItem", request.encode())[1])
                item = stored.get("Item", part["Key"])
            units = -(-canonical_map(item)[1] // 1024)
            row = item["PK"]["S"], item["SK"]["S"]
            touches.append(Touch(row, units, item.get("GSI1", {}).get("S")))
        return touches

    def _refusals(self, touches: list[Touch], factor: int) -> list[str | None]:
        """Why each row refuses the write, if it does. The caller holds the lock."""
        now = time.monotonic()
        costs = [{("table", touch.row[0]): touch.units * factor} for touch in touches]
        # The index is written after the commit, so a transaction does not double its share.
        indexed = [{("index", t.index_key): t.units} if t.index_key else {} for t in touches]
        # A key may run one second ahead of its cap.
        refusals: list[str | None] = [
            "ThrottlingError"
            if any(self._paid_until.get(key, 0) > now + 1 for key in own | index)
            else None
            for own, index in zip(costs, indexed, strict=True)
        ]
        if any(refusals):
            self.counts["throttled"] += 1
            return refusals
        refusals = ["TransactionConflict" if t.row in self._held else None for t in touches]
        self.counts["conflicts"] += any(refusals)
        for cost in costs if any(refusals) else costs + indexed:
            for key, units in cost.items():
                self._paid_until[key] = max(self._paid_until.get(key, 0), now) + units / self.cap
        return refusals


def _sleep_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.monotonic()))


def _refused(reason: str | None) -> Answer:
    held = reason == "TransactionConflict"
    code = "TransactionConflictException" if held else "ThrottlingException"
    return 400, encode(RequestError(code, "The write was refused").reply())


def _cancelled(refusals: list[str | None]) -> Answer:
    reasons = [{"Code": refusal or "None"} for refusal in refusals]
    error = RequestError("TransactionCanceledException", "Cancelled", CancellationReasons=reasons)
    return 400, encode(error.reply())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--hold", type=float, default=HOLD)
    arguments = parser.parse_args()
    model = Model(arguments.file, arguments.hold, CAP * HOLD / arguments.hold)
    Server(model, arguments.port).serve_forever()
