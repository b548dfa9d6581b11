"""Consumed capacity, by the rules that AWS publishes."""

from collections import defaultdict

from tablestock.embedded.items import INDEX, StoredItem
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
        self._index: defaultdict[str, float] = defaultdict(float)

    def read(self, table: str, size: int, *, consistent: bool, by_index: bool = False) -> None:
        units = _units(size, READ_UNIT_BYTES) * self._factor * (1 if consistent else 0.5)
        self._table[table] += 0 if by_index else units
        self._index[table] += units if by_index else 0

    def write(self, table: str, old: StoredItem | None, new: StoredItem | None) -> None:
        larger = _units(max(old.size if old else 0, new.size if new else 0), WRITE_UNIT_BYTES)
        self._table[table] += larger * self._factor
        # The index is written after the commit, so a transaction does not double its share.
        entries = [item for item in (old, new) if item and item.index_key]
        if len(entries) == 2 and entries[0].index_key == entries[1].index_key:
            self._index[table] += larger if entries[0].body != entries[1].body else 0
        else:
            self._index[table] += sum(_units(item.size, WRITE_UNIT_BYTES) for item in entries)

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
        own, index = self._table[table], self._index[table]
        entry: Json = {"TableName": table, "CapacityUnits": own + index}
        if self._detail == "INDEXES":
            entry["Table"] = {"CapacityUnits": own}
            if index:
                entry["GlobalSecondaryIndexes"] = {INDEX: {"CapacityUnits": index}}
        return entry
