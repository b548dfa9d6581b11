"""Word search: choosing the word whose entries are fewest, in at most three queries."""

import os.path
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tablestock.table.reading.readers import Merged, Read, Reader, Sifted, owners
from tablestock.table.schema.entities import Item, address_of
from tablestock.table.schema.indexes import Searchable
from tablestock.table.schema.indexes.folding import finds, singulars
from tablestock.table.schema.indexes.kinds import WORDS
from tablestock.table.schema.indexes.ordering import END
from tablestock.table.schema.keys import Address
from tablestock.table.transport.rows import Source

# How many entries a first look at a word reads, for each row that is wanted.
_PROBE = 4
# More entries than fit in one reply.
_ALL = 20_000


@dataclass
class _Look:
    """The entries of one word that have been read so far."""

    word: str
    stop: Address | None = None
    entries: list[Item] = field(default_factory=list)
    hits: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Words:
    """The rows that have a word starting with each of these. A position names its word."""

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
