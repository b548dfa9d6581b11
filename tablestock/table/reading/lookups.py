"""Reading entities through an index, or all of them by a Scan."""

from collections.abc import Iterator, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

from tablestock.table.errors import NotFound
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Indexed, Merged
from tablestock.table.reading.searching import Words
from tablestock.table.schema.entities import Entity, is_derived
from tablestock.table.schema.indexes import Index, Searchable, Sorted, Unique, declared
from tablestock.table.schema.indexes.folding import sought_words
from tablestock.table.schema.indexes.kinds import MAX_WORDS
from tablestock.table.schema.indexes.ordering import exact_key
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.upgrading import record
from tablestock.table.writing import claims

E = TypeVar("E", bound=Entity)


def through(index: Index, *value: Any, built: bool = True) -> Listing[Any]:
    """Unless `built`, it gives what entries there are instead of raising `NeedsUpgrade`."""
    ready = partial(record.require, index) if built else lambda: None
    if isinstance(index, Searchable) and len(value) == 1:
        words = tuple(sought_words(value[0])[:MAX_WORDS])
        return Listing(Words(words, index, ready), index.entity_type.from_item)
    if isinstance(index, Sorted) and len(value) == bool(index.within):
        group = exact_key(value[0]) if value else ""
        sources = [Source(index.partition(group, shard)) for shard in range(index.shards)]
        return Listing(Indexed(Merged(sources, ready), index), index.entity_type.from_item)
    if isinstance(index, Unique):
        raise TypeError(f"{index} is unique. Use get_by.")
    takes = "the words" if isinstance(index, Searchable) else index.within or "no value"
    raise TypeError(f"Reading through {index} takes {takes}.")


def get_by(entity_type: type[Entity], values: Mapping[str, Any]) -> Entity:
    indexes = [index for index in declared(entity_type) if isinstance(index, Unique)]
    fitting = [index for index in indexes if index.keywords == values.keys()]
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
