"""Reading entities through an index, or all of them by a Scan."""

import os.path
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

from tablestock.table.errors import NotFound
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Indexed, Merged, Read, Reader, Sifted, owners
from tablestock.table.schema.entities import Entity, address_of, has_expired
from tablestock.table.schema.fields import is_secret
from tablestock.table.schema.indexes import Counted, Index, Searchable, Sorted, Unique, of_kind
from tablestock.table.schema.indexes.folding import finds, singulars, sought_words
from tablestock.table.schema.indexes.kinds import MAX_WORDS, WORDS, added_up
from tablestock.table.schema.indexes.ordering import END
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source
from tablestock.table.upgrading import record
from tablestock.table.writing import claims

E = TypeVar("E", bound=Entity)

# How many entries a first look at a word reads, for each row that is wanted.
_PROBE = 4
# More entries than fit in one reply.
_ALL = 20_000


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
    raise NotFound(entity_type, as_named(entity_type, values))


def as_named(entity_type: type[Entity], values: Mapping[str, Any]) -> tuple[str]:
    """What a message calls the entity that was sought by these values."""
    hidden = {name for name, it in entity_type.own_attributes().items() if is_secret(it)}
    return (", ".join("…" if name in hidden else str(it) for name, it in values.items()),)


def scan(*types: type[E]) -> Iterator[E]:
    """Every row of these types, from one Scan of each of their tables. It is no call for a page."""
    for table in dict.fromkeys(kind.key.table for kind in types):
        kinds = [kind for kind in types if kind.key.table is table]
        for item in rows.scan(table=table):
            found = (kind.from_item(item) for kind in kinds)
            yield from (entity for entity in found if entity and not has_expired(entity))


@dataclass
class _Look:
    """The entries of one word that have been read so far."""

    word: str
    stop: Address | None = None
    entries: list[Item] = field(default_factory=list)
    hits: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Words:
    """The rows that have a word starting with each of these. A position names its word.

    It chooses the word whose entries are fewest, in at most three queries of each shard.
    """

    words: tuple[str, ...]
    group: str
    index: Searchable = field(repr=False)
    ready: Callable[[], None] = field(repr=False)

    def read(self, limit: int, after: Address | None, descending: bool) -> Read:
        self.ready()
        if not self.words:
            return [], None
        looks: dict[str, _Look] = {}
        # Only a first page may change its word: later ones go on in the same order.
        choices = [after.pk] if after and after.pk in self.words else self.words
        # The last try reads all that one query can.
        for size in (limit * _PROBE, limit * _PROBE, _ALL):
            word = min(choices, key=lambda word: (_share(word, looks), word in looks, -len(word)))
            look = looks.setdefault(word, _Look(word, after))
            read, look.stop = self._entries(word).read(size, look.stop, descending)
            entries = [entry for _, entry in read if entry]
            look.entries += entries
            look.hits += [entry for entry in entries if self._is_hit(word, entry)]
            if look.stop is None or len(look.hits) >= limit:
                break
        hits = look.hits[:limit]
        stop = address_of(hits[-1]) if len(look.hits) > limit else look.stop
        positions = [Address(word, entry["SK"]["S"]) for entry in hits]
        found = list(zip(positions, owners(self.index, hits), strict=True))
        return found, Address(word, stop.sk) if stop else None

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        return Sifted(self).narrowed(low, high, prefix=prefix)

    def _entries(self, word: str) -> Merged:
        start = os.path.commonprefix([word, *singulars(word)])  # noqa: RUF071
        partitions = self.index.partitions(word[0] + self.group)
        return Merged([Source(partition, sk_prefix=start) for partition in partitions])

    def _is_hit(self, word: str, entry: Item) -> bool:
        if not all(_has(entry, sought) for sought in self.words):
            return False
        # "Blue blueberry" has two entries that start with "blue". The first stands for it.
        first = next(own for own in entry[WORDS]["S"].split() if finds(word, own))
        return bool(entry["SK"]["S"].startswith(first + END))


def _has(entry: Item, word: str) -> bool:
    words = f" {entry[WORDS]['S']} "
    return f" {word}" in words or any(f" {singular} " in words for singular in singulars(word))


def _share(word: str, looks: Mapping[str, _Look]) -> float:
    """How common a word seems, going by the entries of the others."""
    sample = [entry for look in looks.values() if look.word != word for entry in look.entries]
    if not sample:
        # Nothing is known, unless it has itself proved too common.
        return float(word in looks)
    return sum(_has(entry, word) for entry in sample) / len(sample)
