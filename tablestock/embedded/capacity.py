"""Consumed capacity, by the rules that AWS publishes."""

from collections import defaultdict
from collections.abc import Iterable

from tablestock.embedded.items import StoredItem
from tablestock.embedded.keys import Move, Order
from tablestock.embedded.wire import Json

READ_UNIT_BYTES = 4096
WRITE_UNIT_BYTES = 1024


def _units(size: int, unit: int) -> int:
    """Even finding nothing costs one unit."""
    return max(1, -(-size // unit))


class Meter:
    """Adds up what one request costs."""

    def __init__(self, request: Json, *, transactional: bool = False) -> None:
        self._detail = request.get("ReturnConsumedCapacity", "NONE")
        self._factor = 2 if transactional else 1
        self._table: defaultdict[str, float] = defaultdict(float)
        self._indexes: dict[str, dict[Order, float]] = {}

    def read(self, table: str, size: int, *, consistent: bool, index: Order | None = None) -> None:
        units = _units(size, READ_UNIT_BYTES) * self._factor * (1 if consistent else 0.5)
        self._table[table] += 0 if index else units
        if index:
            self._charge(table, index, units)

    def write(
        self, table: str, old: StoredItem | None, new: StoredItem | None, moves: Iterable[Move]
    ) -> None:
        larger = _units(max(old.size if old else 0, new.size if new else 0), WRITE_UNIT_BYTES)
        self._table[table] += larger * self._factor
        for index, before, after in moves:
            if old and new and before == after and index.projected is None:
                self._charge(table, index, larger if old.body != new.body else 0)
                continue
            held = [index.view(item) for item, at in ((old, before), (new, after)) if item and at]
            units = [_units(item.size, WRITE_UNIT_BYTES) for item in held]
            if before == after:
                units = [max(units)] if held[0].body != held[1].body else []
            # An index is written after the commit, so a transaction does not double its share.
            self._charge(table, index, sum(units))

    def _charge(self, table: str, index: Order, units: float) -> None:
        indexes = self._indexes.setdefault(table, {})
        indexes[index] = indexes.get(index, 0) + units

    def for_one_table(self) -> Json:
        """The reply's `ConsumedCapacity` member, if it was asked for."""
        if self._detail == "NONE":
            return {}
        (table,) = self._table
        return {"ConsumedCapacity": self._entry(table)}

    def for_each_table(self) -> Json:
        if self._detail == "NONE":
            return {}
        return {"ConsumedCapacity": [self._entry(table) for table in self._table]}

    def _entry(self, table: str) -> Json:
        own = self._table[table]
        indexes = self._indexes.get(table, {})
        entry: Json = {"TableName": table, "CapacityUnits": own + sum(indexes.values())}
        if self._detail == "INDEXES":
            entry["Table"] = {"CapacityUnits": own}
            for index, units in indexes.items():
                group = "LocalSecondaryIndexes" if index.local else "GlobalSecondaryIndexes"
                if units:
                    entry.setdefault(group, {})[index.index] = {"CapacityUnits": units}
        return entry
