"""Reading entities through an index, or all of them by a Scan."""

from collections.abc import Iterator, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

from tablestock.table.errors import NotFound
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Indexed, Merged, Reader
from tablestock.table.reading.searching import Words
from tablestock.table.schema.entities import Entity, is_derived
from tablestock.table.schema.indexes import Counted, Index, Searchable, Sorted, Unique, of_kind
from tablestock.table.schema.indexes.folding import sought_words
from tablestock.table.schema.indexes.kinds import MAX_WORDS, added_up
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.upgrading import record
from tablestock.table.writing import claims

E = TypeVar("E", bound=Entity)


def through(index: Index, *values: Any, built: bool = True) -> Listing[Any]:
    """Unless `built`, it gives what entries there are instead of raising `NeedsUpgrade`."""
    ready = partial(record.require, index) if built else lambda: None
    match index:
        case Searchable():
            group = index.group(values, "the words")
            words = tuple(sought_words(values[-1])[:MAX_WORDS])
            reader: Reader = Words(words, group, index, ready)
        case Sorted():
            sources = [Source(partition) for partition in index.partitions(index.group(values))]
            reader = Indexed(Merged(sources, ready), index)
        case _:
            raise TypeError(f"{index} is no list. Use get_by if it is unique, and else total.")
    return Listing(reader, index.entity_type.from_item)


def total(index: Index, *values: Any) -> Any:
    """An `int` for a count or a sum of an `Integer`, and else a `Decimal`."""
    if not isinstance(index, Counted):
        raise TypeError(f"{index} is not declared with counted().")
    shards = index.totals(values)
    record.require(index)
    return index.as_declared(added_up(rows.get_many(shards).values()))


def get_by(entity_type: type[Entity], values: Mapping[str, Any]) -> Entity:
    fitting = [index for index in of_kind(entity_type, Unique) if index.keywords == values.keys()]
    if not fitting:
        raise TypeError(f"{entity_type.__name__} has no unique index on {', '.join(values)}.")
    for index in fitting:
        address = index.address(SimpleNamespace(**values))
        entry = rows.get(address) if address else None
        if entry and (entity := claims.holder(index, entry)):
            return entity
        record.require(index)
    raise NotFound(entity_type, (", ".join(map(str, values.values())),))


def scan(*types: type[E]) -> Iterator[E]:
    """Every row of these types, from one Scan of the whole table. It is no call for a page."""
    for item in rows.scan():
        if not is_derived(item):
            yield from filter(None, (entity_type.from_item(item) for entity_type in types))
