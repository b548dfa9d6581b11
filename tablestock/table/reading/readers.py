"""Where a listing's rows come from: one or several queries, perhaps by way of an index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, Self

from tablestock.table.schema.entities import Entity, address_of
from tablestock.table.schema.indexes import Index, Sorted
from tablestock.table.schema.indexes.index import cut
from tablestock.table.schema.keys import MAX_SORT_KEY_BYTES
from tablestock.table.schema.tables import Address, Item, Schema
from tablestock.table.schema.templates import LAST
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.transport.threads import side_by_side

# No page asks one source more often than this, so a reading search reads at most 500 rows.
MAX_CALLS = 5
ROWS_PER_CALL = 100

# Each position that was read with its row or entity, and where to go on unless that was all.
Read = tuple[Sequence[tuple[Any, Item | Entity | None]], Any]


class Reader(Protocol):
    def read(self, limit: int, after: Any, descending: bool) -> Read: ...

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> "Reader":
        """From `low` to `high`, or with `prefix` to all that start with `high`."""


@dataclass(frozen=True)
class Merged:
    """Rows in the order of their sort keys."""

    sources: Sequence[Source]
    # Raises if the stored rows are not ready for this query.
    ready: Callable[[], None] = field(default=lambda: None, repr=False)
    # Every row that they give is one of the list, so that DynamoDB can count them.
    exact: bool = field(default=False, repr=False)

    def count(self) -> int | None:
        if not self.exact:
            return None
        self.ready()
        return sum(side_by_side(*(source.count for source in self.sources)))

    def read(
        self, limit: int, after: Address | None, descending: bool
    ) -> tuple[list[tuple[Address, Item]], Address | None]:
        self.ready()
        items: list[Item] = []
        stops: list[Address] = []
        reads = (partial(read_some, it, limit, after, descending) for it in self.sources)
        for found, stop in side_by_side(*reads):
            items += found
            stops += [stop] if stop else []
        if len(self.sources) > 1:
            items.sort(key=lambda item: item["SK"]["S"], reverse=descending)
            stops.sort(key=lambda stop: stop.sk, reverse=descending)
            if stops:
                # Beyond where the first source stopped, rows that it has not given are missing.
                low, high = (stops[0].sk, LAST) if descending else ("", stops[0].sk)
                items = [item for item in items if low <= item["SK"]["S"] <= high]
        if len(items) > limit:
            items, stops = items[:limit], [address_of(items[limit - 1])]
        return [(address_of(item), item) for item in items], stops[0] if stops else None

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        return self.ranged(low or "", LAST if high is None else high + (LAST if prefix else ""))

    def ranged(self, low: str, high: str) -> Self:
        return replace(self, sources=[_ranged(source, low, high) for source in self.sources])


def _ranged(source: Source, low: str, high: str) -> Source:
    # A key is never empty.
    low, high = (cut(source.sk_prefix + it, MAX_SORT_KEY_BYTES) or "\x00" for it in (low, high))
    least, greatest = source.sk_range or (low, high)
    return replace(source, sk_range=(max(low, least), min(high, greatest)))


def read_some(
    source: Source, limit: int | None, after: Address | None, descending: bool
) -> tuple[list[Item], Address | None]:
    """As `Source.read`, but past a few empty replies."""
    for _ in range(MAX_CALLS):
        items, after = source.read(limit, after, descending)
        if items or after is None:
            break
    return items, after


@dataclass(frozen=True)
class Sifted:
    """A range that no query can ask for, over the IDs in the rows' partition keys."""

    whole: Reader
    low: str = ""
    high: str = LAST

    def read(self, limit: int, after: Address | None, descending: bool) -> Read:
        found, stop = self.whole.read(limit, after, descending)
        return [(at, row if row and self._keeps(row) else None) for at, row in found], stop

    def _keeps(self, row: Item | Entity) -> bool:
        address = row.row_key if isinstance(row, Entity) else address_of(row)
        return self.low <= address.pk[1:].partition("#")[2] <= self.high

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        high = LAST if high is None else high + (LAST if prefix else "")
        return Sifted(self.whole, max(low or "", self.low), min(high, self.high))


@dataclass(frozen=True)
class OfTenant:
    """One tenant's rows. Others' are read past, since a short page would tell of them."""

    whole: Reader
    own: Callable[[Item | Entity], Entity | None] = field(repr=False)

    def read(self, limit: int, after: Any, descending: bool) -> Read:
        found: list[tuple[Any, Entity]] = []
        while True:
            read, after = self.whole.read(max(limit, ROWS_PER_CALL), after, descending)
            found += [(at, own) for at, row in read if row and (own := self.own(row))]
            if len(found) >= limit:
                return found[:limit], found[limit - 1][0]
            if after is None:
                return found, None

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        return replace(self, whole=self.whole.narrowed(low, high, prefix=prefix))


@dataclass(frozen=True)
class Indexed:
    """The rows that a sorted index's entries point to."""

    entries: Merged
    index: Sorted = field(repr=False)

    def read(self, limit: int, after: Address | None, descending: bool) -> Read:
        found, stop = self.entries.read(limit, after, descending)
        entities = owners(self.index, [entry for _, entry in found])
        return [(at, entity) for (at, _), entity in zip(found, entities, strict=True)], stop

    def count(self) -> int | None:
        return replace(self.entries, exact=not self.index.entity_type._ttl).count()

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        sk_range = self.index.key_range(low, high, prefix=prefix)
        return replace(self, entries=self.entries.ranged(*sk_range))


def owners(index: Index, entries: Sequence[Item]) -> list[Entity | None]:
    """The entity of each entry, or `None` where it is gone or no longer gives that entry."""
    addresses = [index.owner_of(entry) for entry in entries]
    stored = rows.get_many(addresses)
    found = (index.entity_type.from_item(stored[at]) if at in stored else None for at in addresses)
    return [
        entity if entity and index.gives(entity, entry) else None
        for entry, entity in zip(entries, found, strict=True)
    ]


@dataclass(frozen=True)
class Scanned:
    """A whole table, in no useful order and forwards only."""

    table: Schema

    def read(self, limit: int, after: Any, descending: bool) -> Read:
        if descending:
            raise TypeError("A scan has no order to reverse.")
        table = self.table
        start = table.key_item(Address(after[0], after[1])) if after else None
        items, stop = rows.scan_page(table, limit, start)
        return [(table.address_of(it)[:2], it) for it in items], stop and table.address_of(stop)[:2]

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        raise TypeError("A scan has no order to narrow by. Use where, or an index.")


@dataclass(frozen=True)
class Nothing:
    def read(self, limit: int, after: Any, descending: bool) -> Read:
        return [], None

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        return self
